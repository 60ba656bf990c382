#include "overflow.h"

#include "keys.h"
#include "kinds.h"
#include "manifold.h"
#include "place.h"

#include <string.h>

/* A contact's level is one above the last on either of its bodies. */
struct levels {
    uint32_t *contact, *level, *next_slot;
};

static struct levels levels_in(const struct plan *plan, uint32_t *scratch)
{
    const size_t count = plan->colour_size[OVERFLOW_COLOUR];
    return (struct levels){scratch, scratch + count, scratch + 2 * count};
}

/* Leaves each level's size in its `next_slot`, and returns the count of levels. */
static size_t find_levels(const struct plan *plan, struct levels levels, uint32_t *above)
{
    const uint32_t *first = plan->a, *second = plan->b;
    const uint8_t *marks = plan->mark;
    size_t count = 0, most = 0;
    for (size_t k = 0, contacts = plan->contacts; k < contacts; k++)
        if (is_overflow(marks[k]))
            levels.contact[count++] = (uint32_t)k;
    plan_sort_contacts(plan, levels.contact, count);
    for (size_t place = 0; place < count; place++) {
        const uint32_t k = levels.contact[place];
        const uint32_t a = marks[k] & MARK_A_FIXED ? second[k] : first[k],
                       b = marks[k] & MARK_B_FIXED ? first[k] : second[k];
        const uint32_t level = above[a] > above[b] ? above[a] : above[b];
        above[a] = above[b] = level + 1;
        if (level == most)
            levels.next_slot[most++] = 0;
        levels.next_slot[level]++;
        levels.level[place] = level;
    }
    return most;
}

/* The same, from the boundary's own levels, of which this rank may have only some. */
static size_t take_levels(const struct plan *plan, struct levels levels)
{
    const uint32_t *given = plan->boundary_levels;
    size_t most = 0;
    for (size_t k = 0; k < plan->colour_size[OVERFLOW_COLOUR]; k++) {
        if (k == 0 || given[k] != given[k - 1])
            levels.next_slot[most++] = 0;
        levels.contact[k] = plan->boundary[k];
        levels.next_slot[levels.level[k] = (uint32_t)most - 1]++;
    }
    return most;
}

/* Whether bodies travel between two neighbouring contacts of the boundary. */
static bool is_cut_before(const struct plan *plan, size_t place)
{
    return plan->halo && !halo_is_silent(plan->halo, plan->boundary_levels[place - 1],
                                         plan->boundary_levels[place]);
}

const uint32_t *plan_overflow_contacts(const struct plan *plan)
{
    return plan->pool.buffers[BUFFER_OVERFLOW_SCRATCH].data;
}

bool plan_lay_out_overflow(struct plan *plan)
{
    const size_t count = plan->colour_size[OVERFLOW_COLOUR];
    plan->overflow_batches = plan->overflow_slots = 0;
    if (count == 0)
        return true;
    /* Padding can treble its slots, and the kernels' offsets have no room for that in a huge set.
     */
    const size_t wide =
        plan->lanes > 1 && plan->contacts + 2 * count <= 3 << 25 ? plan->lanes : SIZE_MAX;
    const size_t messages = plan->halo ? plan->halo->out.count + plan->halo->in.count : 0,
                 cuts = messages < count ? messages : count;
    const char *const purpose = "the overflow";
    uint32_t *scratch = RESERVE(plan, BUFFER_OVERFLOW_SCRATCH, uint32_t, 3 * count, purpose);
    const size_t ends = plan_world(plan) + 1; /* given colours can put two walls here */
    uint32_t *above = RESERVE(plan, BUFFER_BODY_SCRATCH, uint32_t, ends, purpose);
    plan->overflow = RESERVE(plan, BUFFER_OVERFLOW, struct overflow_batch,
                             2 * (count / wide) + 1 + cuts, purpose);
    if (!scratch || !above || !plan->overflow)
        return false;
    if (cuts * plan->lanes * MOST_KINDS > CAROM_MAX_ROWS / 8) { /* nor for so many batches */
        plan->pool.refused = "the contacts of one shared body";
        plan->pool.refused_bytes = cuts * plan->lanes * sizeof *plan->ends;
        return false;
    }
    const struct levels levels = levels_in(plan, scratch);
    const size_t most = plan->boundary
                            ? take_levels(plan, levels)
                            : find_levels(plan, levels, memset(above, 0, ends * sizeof *above));
    for (size_t level = 0, placed = 0; level < most;) {
        const bool is_serial = levels.next_slot[level] < wide;
        const uint32_t first = plan->boundary ? plan->boundary_levels[placed] : 0;
        size_t end = plan->overflow_slots;
        do {
            const uint32_t size = levels.next_slot[level];
            levels.next_slot[level++] = (uint32_t)end;
            end += size;
            placed += size;
        } while (is_serial && level < most && levels.next_slot[level] < wide &&
                 !is_cut_before(plan, placed));
        plan->overflow[plan->overflow_batches++] = (struct overflow_batch){
            padded_batch(plan, plan->overflow_slots, end), is_serial, first};
        plan->overflow_slots = whole_blocks(plan, end);
    }
    return true;
}

static void place_overflow(struct plan *plan)
{
    const struct levels levels = levels_in(plan, plan->pool.buffers[BUFFER_OVERFLOW_SCRATCH].data);
    for (size_t k = 0, count = plan->colour_size[OVERFLOW_COLOUR]; k < count; k++) {
        const uint32_t contact = levels.contact[k], slot = levels.next_slot[levels.level[k]]++;
        plan->slot[contact] = slot;
        plan->ends[slot] = flag_walls(
            (struct ends){plan->number[plan->a[contact]], plan->number[plan->b[contact]]},
            plan->mark[contact]);
    }
    uint32_t next_copy = (uint32_t)plan->wall_copy_count;
    for (size_t k = 0; k < plan->overflow_batches; k++)
        plan_finish_batch(plan, plan->overflow[k].batch, &next_copy, NULL);
    plan->wall_copy_count = next_copy;
}

bool plan_place_overflow_and_rows(struct plan *plan)
{
    if (plan->overflow_batches > 0)
        place_overflow(plan);
    if (!plan_split_batches(plan))
        return false;
    if (!plan_contacts_are_rows(plan))
        plan_place_rows(plan);
    repeat_last(plan->row_slot, plan->rows);
    return plan_list_rows_by_kind(plan);
}
