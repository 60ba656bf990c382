/* Arranges a sweep as one batch for each colour. */
#include "buffers.h"

bool plan_arrange_by_colour(struct plan *plan)
{
    /* After renumbering, the caller's order jumps about. Each colour is then sorted into strips
     * of bodies that stay in the first cache. */
    const unsigned strip_shift = 11;
    const size_t strips = plan->renumbered ? (plan->bodies >> strip_shift) + 1 : 1;
    plan->tiles = 0;
    if (!plan_reserve_buckets(plan, COLOURS, strips))
        return false;

    const size_t contacts = plan->contacts;
    const uint8_t *mark = plan->mark;
    uint32_t *bucket = plan->slot;
    if (strips == 1) {
        for (size_t k = 0; k < contacts; k++) {
            uint32_t colour = mark[k] & MARK_COLOUR;
            bucket[k] = colour == OVERFLOW_COLOUR ? 0 : colour + 1;
        }
        for (size_t colour = 0; colour <= COLOURS; colour++)
            plan->bucket_size[(colour + 1) % (COLOURS + 1)] = (uint32_t)plan->colour_size[colour];
        return true;
    }
    for (size_t k = 0; k < contacts; k++) {
        size_t colour = mark[k] & MARK_COLOUR;
        size_t body = plan->number[mark[k] & MARK_A_FIXED ? plan->b[k] : plan->a[k]] / NUMBER_SCALE;
        size_t index = colour == OVERFLOW_COLOUR ? 0 : 1 + colour * strips + (body >> strip_shift);
        bucket[k] = (uint32_t)index;
        plan->bucket_size[index]++;
    }
    return true;
}
