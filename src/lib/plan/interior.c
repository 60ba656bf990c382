#include "interior.h"

#include "place.h"

/* Narrows a span from the side of `middle` on which an item lies. */
static void leave_out(struct span *span, size_t middle, uint32_t item)
{
    if (item < middle && item >= span->begin)
        span->begin = item + 1;
    if (item >= middle && item < span->end)
        span->end = item;
}

static void leave_body_out(struct plan *plan, uint32_t body)
{
    if (!plan->fixed[body])
        leave_out(&plan->interior.bodies, plan->bodies / 2, plan->number[body] / NUMBER_SCALE);
}

static void leave_overflow_out(struct plan *plan)
{
    const uint32_t *contacts = plan_overflow_contacts(plan);
    struct span *rows = &plan->interior.rows;
    for (size_t k = 0; k < plan->colour_size[OVERFLOW_COLOUR]; k++) {
        leave_body_out(plan, plan->a[contacts[k]]);
        leave_body_out(plan, plan->b[contacts[k]]);
        leave_out(rows, plan->rows / 2, contacts[k]);
    }
    /* Rows are loaded in whole groups. */
    rows->end -= rows->end < plan->rows ? rows->end % ROW_GROUP : 0;
    rows->begin = nearest_in(rows->begin + -rows->begin % ROW_GROUP, (struct span){0, rows->end});
}

size_t find_interior(struct plan *plan, size_t threads)
{
    struct interior *interior = &plan->interior;
    *interior =
        (struct interior){.bodies = {0, (uint32_t)plan->bodies}, .rows = {0, (uint32_t)plan->rows}};
    leave_overflow_out(plan);
    const struct halo_messages *in = plan->halo ? &plan->halo->in : NULL;
    for (size_t k = 0; in && in->count > 0 && k < in->each[in->count - 1].end; k++)
        leave_body_out(plan, in->rows[k]);
    /* One thread must then run the overflow, and the others must have enough to do meanwhile. */
    const size_t outside = plan->bodies - (interior->bodies.end - interior->bodies.begin);
    interior->is_large = 2 * threads * outside <= plan->bodies;
    /* A front must start at the overflow, and only an odd part starts from the top. */
    return interior->is_large && interior->bodies.end < plan->bodies && threads % 2 ? 2 * threads
                                                                                    : threads;
}

void find_interior_tiles(struct plan *plan)
{
    struct interior *interior = &plan->interior;
    interior->tiles = (struct span){0, (uint32_t)plan->tiles};
    for (uint32_t k = 0; k < plan->tiles; k++) {
        const struct span bodies = plan->tile[k].bodies;
        if (bodies.begin < interior->bodies.begin)
            interior->tiles = (struct span){k + 1, (uint32_t)plan->tiles};
        else if (bodies.end > interior->bodies.end && k < interior->tiles.end)
            interior->tiles.end = k;
    }
}
