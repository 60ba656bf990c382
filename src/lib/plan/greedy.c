/* The greedy orderings: each contact in turn takes the lowest colour that its bodies have free. */
#include "buffers.h"
#include "ordering.h"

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

static bool colour_greedily(struct plan *plan)
{
    const size_t bodies = plan->bodies, contacts = plan->contacts;
    uint8_t *mark = plan->mark = RESERVE(plan, BUFFER_MARK, uint8_t, contacts, "the colours");
    uint32_t *colours_of = plan->colours_of =
        RESERVE(plan, BUFFER_COLOURS_OF, uint32_t, plan_world(plan) + 1, "the colours");
    if (!mark || !colours_of)
        return false;

    /* A fixed body looks full, so one test sends both walls and the overflow off the fast path. */
    const uint8_t *fixed = plan->fixed;
    for (size_t body = 0; body < bodies; body++)
        colours_of[body] = fixed[body] ? UINT32_MAX : 0;

    colours_of[plan_world(plan)] = UINT32_MAX;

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

const struct ordering ordering_greedy = {"greedy", colour_greedily, false};
const struct ordering ordering_manifold = {"manifold", colour_greedily, true};
