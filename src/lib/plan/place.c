#include "place.h"

#include "kernels/interface.h"

bool plan_begin(struct plan *plan, struct dispatcher *dispatcher, size_t lanes, size_t bodies,
                size_t rows, size_t kind)
{
    pool_begin(&plan->pool);
    plan->dispatcher = dispatcher;
    plan->lanes = lanes;
    plan->bodies = bodies;
    plan->contacts = plan->rows = rows;
    plan->joined = plan->given_kind = NULL;
    plan->given_colour = plan->ids = NULL;
    plan->hashes = plan->listed = NULL;
    plan->boundary = plan->boundary_levels = NULL;
    plan->halo = NULL;
    plan->exchanged = NULL;
    plan->manifolds = plan->vacancies = 0;
    plan->main_kind = kind;
    plan->has_split_pairs = plan->has_strays = plan->clash.exists = false;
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

bool plan_reserve_slots(struct plan *plan, size_t most_slots, size_t most_batches)
{
    plan->ends =
        RESERVE(plan, BUFFER_ENDS, struct ends, most_slots + PREFETCH_SLOTS, "the contacts' order");
    plan->batches = RESERVE(plan, BUFFER_BATCHES, struct batch, most_batches, "the batches");
    plan->wall_copies =
        RESERVE(plan, BUFFER_WALL_COPIES, struct wall_copy,
                plan->fixed_ends + most_batches + plan->overflow_batches, "the copies of walls");
    return plan->ends && plan->batches && plan->wall_copies;
}

uint32_t add_wall_copy(const struct plan *plan, uint32_t *next_copy, uint32_t source)
{
    plan->wall_copies[*next_copy].source = source;
    return (uint32_t)(plan_first_wall_copy(plan) + (*next_copy)++) * NUMBER_SCALE;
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

static struct span widen(struct span bodies, uint32_t low, uint32_t high)
{
    return hull(bodies, (struct span){low / NUMBER_SCALE, high / NUMBER_SCALE + 1});
}

static struct span finish_end(const struct plan *plan, uint32_t *next_copy, uint32_t *end,
                              struct span bodies)
{
    if (!(*end & NEEDS_WALL_COPY))
        return widen(bodies, *end, *end);
    *end = add_wall_copy(plan, next_copy, *end & ~NEEDS_WALL_COPY);
    return bodies;
}

void plan_finish_batch(const struct plan *plan, struct batch batch, uint32_t *next_copy,
                       struct span *bodies)
{
    const size_t run = 64; /* most runs hold no wall, and vectorise */
    struct ends *ends = plan->ends;
    struct span moved = NO_SPAN;
    for (size_t begin = batch.begin; begin < batch.padding; begin += run) {
        const size_t end = begin + run < batch.padding ? begin + run : batch.padding;
        const struct extent own =
            bodies ? extent_of(ends + begin, end - begin) : sign_of(ends + begin, end - begin);
        if (own.low >= 0)
            moved = widen(moved, (uint32_t)own.low, (uint32_t)own.high);
        for (size_t slot = begin; own.low < 0 && slot < end; slot++)
            moved = finish_end(plan, next_copy, &ends[slot].b,
                               finish_end(plan, next_copy, &ends[slot].a, moved));
    }
    if (batch.padding < batch.end) {
        const uint32_t nothing =
            add_wall_copy(plan, next_copy, (uint32_t)plan_void(plan) * NUMBER_SCALE);
        for (size_t slot = batch.padding; slot < batch.end; slot++)
            ends[slot] = (struct ends){nothing, nothing};
    }
    if (bodies)
        *bodies = hull(*bodies, moved);
}
