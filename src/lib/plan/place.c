/* Gives each contact its slot: a counting sort by bucket, with padding after each batch. */
#include "buffers.h"

#include <string.h>

/* Flags an end that still names a fixed body, until it gets its own copy. */
static const uint32_t needs_wall_copy = 1u << 31;

bool plan_begin(struct plan *plan, size_t bodies, size_t rows)
{
    pool_begin(&plan->pool);
    plan->bodies = bodies;
    plan->contacts = plan->rows = rows;
    plan->a = plan->row_a = RESERVE(plan, BUFFER_A, uint32_t, rows, "the contacts' bodies");
    plan->b = plan->row_b = RESERVE(plan, BUFFER_B, uint32_t, rows, "the contacts' bodies");
    plan->slot = plan->row_slot =
        RESERVE(plan, BUFFER_SLOT, uint32_t, rows + PLAN_TAIL, "the contacts' order");
    plan->fixed =
        RESERVE(plan, BUFFER_FIXED, uint8_t, plan_world(plan) + 1, "the list of fixed bodies");
    if (plan->fixed)
        plan->fixed[plan_world(plan)] = 1;
    return plan->a && plan->b && plan->slot && plan->fixed;
}

bool plan_reserve_buckets(struct plan *plan, size_t batches, size_t per_batch)
{
    plan->buckets = 1 + batches * per_batch;
    plan->buckets_per_batch = per_batch;
    plan->bucket_size = RESERVE(plan, BUFFER_BUCKETS, uint32_t, plan->buckets, "the batches");
    plan->batches = RESERVE(plan, BUFFER_BATCHES, struct batch, batches, "the batches");
    if (!plan->bucket_size || !plan->batches)
        return false;
    memset(plan->bucket_size, 0, plan->buckets * sizeof *plan->bucket_size);
    return true;
}

/* Turns the sizes of a batch's buckets into their first slots. */
static struct batch lay_out_batch(struct plan *plan, uint32_t *buckets, size_t count, size_t lanes)
{
    uint32_t begin = (uint32_t)plan->slots, next = begin;
    for (size_t k = 0; k < count; k++) {
        uint32_t size = buckets[k];
        buckets[k] = next;
        next += size;
    }
    plan->slots = (next + lanes - 1) & ~(lanes - 1);
    return (struct batch){begin, next, (uint32_t)plan->slots};
}

bool plan_lay_out(struct plan *plan, size_t lanes)
{
    plan->slots = plan->batch_count = 0;
    plan->overflow = lay_out_batch(plan, plan->bucket_size, 1, lanes);
    for (size_t k = 0, bucket = 1; bucket < plan->buckets; k++, bucket += plan->buckets_per_batch) {
        if (plan->tiles > 0 && k % COLOURS == 0)
            plan->tile[k / COLOURS].first_batch = (uint32_t)plan->batch_count;
        struct batch batch =
            lay_out_batch(plan, plan->bucket_size + bucket, plan->buckets_per_batch, lanes);
        if (batch.end > batch.begin)
            plan->batches[plan->batch_count++] = batch;
        if (plan->tiles > 0)
            plan->tile[k / COLOURS].end_batch = (uint32_t)plan->batch_count;
    }

    plan->most_wall_copies = plan->fixed_ends + plan->batch_count + 1;
    plan->ends = RESERVE(plan, BUFFER_ENDS, struct ends, plan->slots, "the contacts' order");
    plan->wall_copies = RESERVE(plan, BUFFER_WALL_COPIES, struct wall_copy, plan->most_wall_copies,
                                "the copies of walls");
    return plan->ends && plan->wall_copies;
}

static uint32_t add_wall_copy(struct plan *plan, uint32_t source)
{
    plan->wall_copies[plan->wall_copy_count].source = source;
    return (uint32_t)(plan_first_wall_copy(plan) + plan->wall_copy_count++) * NUMBER_SCALE;
}

struct extent {
    int32_t low, high;
};

/* Numbers are below 2^31, so as signed values only the flagged ones are negative. */
static struct extent extent_of(const struct ends *ends, size_t count)
{
    const int32_t *numbers = (const int32_t *)ends;
    struct extent extent = {INT32_MAX, INT32_MIN};
    for (size_t k = 0; k < 2 * count; k++) {
        extent.low = numbers[k] < extent.low ? numbers[k] : extent.low;
        extent.high = numbers[k] > extent.high ? numbers[k] : extent.high;
    }
    return extent;
}

/* Only tiles need the extent. Without them it is enough to know whether any end is flagged. */
static struct extent sign_of(const struct ends *ends, size_t count)
{
    const int32_t *numbers = (const int32_t *)ends;
    int32_t all = 0;
    for (size_t k = 0; k < 2 * count; k++)
        all |= numbers[k];
    return (struct extent){all, all};
}

static struct extent widen(struct extent extent, struct extent by)
{
    return (struct extent){by.low < extent.low ? by.low : extent.low,
                           by.high > extent.high ? by.high : extent.high};
}

static struct extent finish_end(struct plan *plan, uint32_t *end, struct extent extent)
{
    if (!(*end & needs_wall_copy))
        return widen(extent, (struct extent){(int32_t)*end, (int32_t)*end});
    *end = add_wall_copy(plan, *end & ~needs_wall_copy);
    return extent;
}

/* Wall copies are numbered in slot order, so each thread's lie together. Widens the extent of the
 * bodies touched. */
static struct extent finish_batch(struct plan *plan, struct batch batch, struct extent extent)
{
    const size_t run = 64; /* most runs hold no wall, and vectorise */
    struct ends *ends = plan->ends;
    for (size_t begin = batch.begin; begin < batch.padding; begin += run) {
        size_t end = begin + run < batch.padding ? begin + run : batch.padding;
        struct extent own = plan->tiles > 0 ? extent_of(ends + begin, end - begin)
                                            : sign_of(ends + begin, end - begin);
        if (own.low >= 0)
            extent = widen(extent, own);
        for (size_t slot = begin; own.low < 0 && slot < end; slot++)
            extent = finish_end(plan, &ends[slot].b, finish_end(plan, &ends[slot].a, extent));
    }
    if (batch.padding < batch.end) {
        uint32_t nothing = add_wall_copy(plan, (uint32_t)plan_void(plan) * NUMBER_SCALE);
        for (size_t slot = batch.padding; slot < batch.end; slot++)
            ends[slot] = (struct ends){nothing, nothing};
    }
    return extent;
}

/* Returns how many strips away the tile's furthest body lies. */
static size_t finish_tile(struct plan *plan, size_t index)
{
    const size_t strip = plan->strip_bodies * NUMBER_SCALE;
    struct tile *tile = &plan->tile[index];
    struct extent extent = {(int32_t)(index * strip), (int32_t)(index * strip)};
    tile->first_wall_copy = (uint32_t)plan->wall_copy_count;
    for (size_t k = tile->first_batch; k < tile->end_batch; k++)
        extent = finish_batch(plan, plan->batches[k], extent);
    tile->end_wall_copy = (uint32_t)plan->wall_copy_count;
    tile->lowest = (uint32_t)((size_t)extent.low / strip);
    tile->highest = (uint32_t)((size_t)extent.high / strip);
    size_t below = index - tile->lowest, above = tile->highest - index;
    return below > above ? below : above;
}

void plan_place(struct plan *plan)
{
    const uint32_t *first = plan->a, *second = plan->b, *number = plan->number;
    const uint8_t *marks = plan->mark;
    uint32_t *slot_of = plan->slot, *next_slot = plan->bucket_size;
    struct ends *ends = plan->ends;
    for (size_t k = 0, contacts = plan->contacts; k < contacts; k++) {
        struct ends bodies = {number[first[k]], number[second[k]]};
        if (__builtin_expect(marks[k] >= MARK_A_FIXED, 0)) {
            bodies.a |= marks[k] & MARK_A_FIXED ? needs_wall_copy : 0;
            bodies.b |= marks[k] & MARK_B_FIXED ? needs_wall_copy : 0;
        }
        uint32_t slot = next_slot[slot_of[k]]++;
        slot_of[k] = slot;
        ends[slot] = bodies;
        /* A shuffled set fills thousands of batches at once, which no prefetcher follows. */
        __builtin_prefetch(ends + slot + CACHE_LINE / sizeof *ends, 1);
    }
    if (plan_manifolds(plan) > 0)
        plan_place_rows(plan);
    repeat_last(plan->row_slot, plan->rows);

    const struct extent unused = {0, 0};
    plan->wall_copy_count = plan->reach = 0;
    finish_batch(plan, plan->overflow, unused);
    for (size_t k = 0; plan->tiles == 0 && k < plan->batch_count; k++)
        finish_batch(plan, plan->batches[k], unused);
    for (size_t tile = 0; tile < plan->tiles; tile++) {
        size_t reach = finish_tile(plan, tile);
        plan->reach = reach > plan->reach ? reach : plan->reach;
    }
}
