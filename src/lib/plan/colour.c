/* Arranges a sweep as one batch for each colour: a counting sort. */
#include "overflow.h"
#include "place.h"

#include <string.h>

/* After renumbering, the caller's order jumps about. Each colour is then sorted into strips of
 * bodies that stay in the first cache. */
enum { STRIP_SHIFT = 11 };

/* Leaves each contact's bucket in its slot. */
static void count_strips(const struct plan *plan, size_t strips, uint32_t *size)
{
    const uint8_t *mark = plan->mark;
    memset(size, 0, (COLOURS + 1) * strips * sizeof *size);
    for (size_t k = 0, contacts = plan->contacts; k < contacts; k++) {
        const size_t body =
            plan->number[mark[k] & MARK_A_FIXED ? plan->b[k] : plan->a[k]] / NUMBER_SCALE;
        size[plan->slot[k] =
                 (uint32_t)((mark[k] & MARK_COLOUR) * strips + (body >> STRIP_SHIFT))]++;
    }
}

/* Turns the buckets' sizes into their first slots. */
static void lay_out(struct plan *plan, size_t strips, uint32_t *buckets)
{
    plan->slots = plan->overflow_slots;
    plan->batch_count = 0;
    for (size_t colour = 0; colour < COLOURS; colour++) {
        size_t end = plan->slots;
        for (uint32_t *bucket = buckets + colour * strips; bucket < buckets + (colour + 1) * strips;
             bucket++) {
            const uint32_t size = *bucket;
            *bucket = (uint32_t)end;
            end += size;
        }
        if (end > plan->slots)
            plan->batches[plan->batch_count++] = padded_batch(plan, plan->slots, end);
        plan->slots = whole_blocks(plan, end);
    }
}

static inline void place(const struct plan *plan, uint32_t *next_slot, bool renumbered)
{
    const uint32_t *first = plan->a, *second = plan->b, *number = plan->number;
    const uint8_t *marks = plan->mark;
    uint32_t *slot_of = plan->slot;
    struct ends *ends = plan->ends;
    for (size_t k = 0, contacts = plan->contacts; k < contacts; k++) {
        unsigned mark = marks[k];
        struct ends bodies = renumbered
                                 ? (struct ends){number[first[k]], number[second[k]]}
                                 : (struct ends){first[k] * NUMBER_SCALE, second[k] * NUMBER_SCALE};
        if (__builtin_expect(mark >= COLOURS, 0)) {
            if (is_overflow(mark))
                continue;
            bodies = flag_walls((struct ends){number[first[k]], number[second[k]]}, mark);
            mark &= MARK_COLOUR;
        }
        const uint32_t slot = next_slot[renumbered ? slot_of[k] : mark]++;
        slot_of[k] = slot;
        ends[slot] = bodies;
        /* A shuffled set fills thousands of buckets at once, which no prefetcher follows. */
        __builtin_prefetch(ends + slot + CACHE_LINE / sizeof *ends, 1);
    }
}

bool plan_arrange_by_colour(struct plan *plan)
{
    const size_t strips = plan->renumbered ? (plan->bodies >> STRIP_SHIFT) + 1 : 1;
    uint32_t *buckets =
        RESERVE(plan, BUFFER_BUCKETS, uint32_t, (COLOURS + 1) * strips, "the batches");
    plan->tiles = plan->parts = 0;
    plan->tiles_follow_rows = false;
    if (!buckets || !plan_lay_out_overflow(plan) ||
        !plan_reserve_slots(plan,
                            plan->overflow_slots + plan->contacts -
                                plan->colour_size[OVERFLOW_COLOUR] + plan->colours * plan->lanes,
                            plan->colours))
        return false;
    for (size_t colour = 0; colour < COLOURS; colour++)
        buckets[colour] = (uint32_t)plan->colour_size[colour];
    if (plan->renumbered)
        count_strips(plan, strips, buckets);
    lay_out(plan, strips, buckets);
    if (plan->renumbered)
        place(plan, buckets, true);
    else
        place(plan, buckets, false);
    uint32_t next_copy = 0;
    for (size_t k = 0; k < plan->batch_count; k++)
        plan_finish_batch(plan, plan->batches[k], &next_copy, NULL);
    plan->wall_copy_count = next_copy;
    return plan_place_overflow_and_rows(plan);
}
