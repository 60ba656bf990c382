/* The greedy colouring, which defines the order of a sweep. */
#include "buffers.h"

bool plan_begin(struct plan *plan, size_t bodies, size_t contacts)
{
    pool_begin(&plan->pool);
    plan->bodies = bodies;
    plan->contacts = contacts;
    plan->a = RESERVE(plan, BUFFER_A, uint32_t, contacts, "the contacts' bodies");
    plan->b = RESERVE(plan, BUFFER_B, uint32_t, contacts, "the contacts' bodies");
    plan->slot = RESERVE(plan, BUFFER_SLOT, uint32_t, contacts + PLAN_TAIL, "the contacts' order");
    plan->fixed = RESERVE(plan, BUFFER_FIXED, uint8_t, bodies, "the list of fixed bodies");
    return plan->a && plan->b && plan->slot && plan->fixed;
}

/* Walls take the highest colour, so that they have the last word in a sweep. */
static uint8_t mark_rare_contact(struct plan *plan, uint32_t a, uint32_t b)
{
    bool a_fixed = plan->fixed[a], b_fixed = plan->fixed[b];
    unsigned flags = (a_fixed ? MARK_A_FIXED : 0) | (b_fixed ? MARK_B_FIXED : 0);
    uint32_t vacant = ~((a_fixed ? 0 : plan->colours_of[a]) | (b_fixed ? 0 : plan->colours_of[b]));
    plan->fixed_ends += (size_t)a_fixed + b_fixed;
    if (vacant == 0)
        return (uint8_t)(OVERFLOW_COLOUR | flags);
    unsigned colour = COLOURS - 1 - (unsigned)__builtin_clz(vacant);
    plan->colours_of[a] |= 1u << colour;
    plan->colours_of[b] |= 1u << colour;
    return (uint8_t)(colour | flags);
}

bool plan_colour(struct plan *plan)
{
    const size_t bodies = plan->bodies, contacts = plan->contacts;
    uint8_t *mark = plan->mark = RESERVE(plan, BUFFER_MARK, uint8_t, contacts, "the colours");
    uint32_t *colours_of = plan->colours_of =
        RESERVE(plan, BUFFER_COLOURS_OF, uint32_t, bodies, "the colours");
    if (!mark || !colours_of)
        return false;

    /* A fixed body looks full, so one test sends both walls and the overflow off the fast path. */
    const uint8_t *fixed = plan->fixed;
    for (size_t body = 0; body < bodies; body++)
        colours_of[body] = fixed[body] ? UINT32_MAX : 0;

    plan->fixed_ends = 0;
    const uint32_t *first = plan->a, *second = plan->b;
    uint32_t size[COLOURS + 1] = {0}, bandwidth = 0;
    for (size_t k = 0; k < contacts; k++) {
        uint32_t a = first[k], b = second[k], on_a = colours_of[a], on_b = colours_of[b];
        uint32_t vacant = ~(on_a | on_b);
        if (__builtin_expect(vacant == 0, 0)) {
            mark[k] = mark_rare_contact(plan, a, b);
            size[mark[k] & MARK_COLOUR]++;
            continue;
        }
        uint32_t lowest = vacant & -vacant, colour = (uint32_t)__builtin_ctz(vacant);
        colours_of[a] = on_a | lowest;
        colours_of[b] = on_b | lowest;
        mark[k] = (uint8_t)colour;
        size[colour]++;
        uint32_t apart = (uint32_t)__builtin_abs((int)(a - b));
        bandwidth = apart > bandwidth ? apart : bandwidth;
    }

    plan->bandwidth = bandwidth;
    plan->colours = 0;
    for (size_t colour = 0; colour <= COLOURS; colour++) {
        plan->colour_size[colour] = size[colour];
        plan->colours += colour < COLOURS && size[colour] > 0;
    }
    return true;
}

bool plan_order_by_colour(struct plan *plan)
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
