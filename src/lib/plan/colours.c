#include "colours.h"

#include "buffers.h"

#include <string.h>

static bool clear_colours(struct range bodies, void *context)
{
    const struct plan *plan = context;
    const uint8_t *fixed = plan->fixed;
    uint32_t *colours_of = plan->colours_of;
    for (size_t body = bodies.begin; body < bodies.end; body++)
        colours_of[body] = fixed[body] ? UINT32_MAX : 0;
    return true;
}

bool begin_colouring(struct plan *plan)
{
    plan->mark = RESERVE(plan, BUFFER_MARK, uint8_t, plan->contacts, "the colours");
    plan->colours_of =
        RESERVE(plan, BUFFER_COLOURS_OF, uint32_t, plan_world(plan) + 1, "the colours");
    if (!plan->mark || !plan->colours_of)
        return false;
    plan->colours_of[plan_world(plan)] = UINT32_MAX;
    return dispatch_range(plan->dispatcher, plan->bodies, 4 * PIECE_CONTACTS, clear_colours, plan);
}

void take_tallies(struct plan *plan, const struct tally *tallies, size_t count)
{
    plan->fixed_ends = plan->wall_colours = 0;
    memset(plan->colour_size, 0, sizeof plan->colour_size);
    add_tallies(plan, tallies, count);
}

void add_tallies(struct plan *plan, const struct tally *tallies, size_t count)
{
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        plan->wall_colours |= tally->wall_colours;
        plan->fixed_ends += tally->fixed_ends;
        for (size_t colour = 0; colour <= COLOURS; colour++)
            plan->colour_size[colour] += tally->size[colour];
    }
    plan->colours = colours_in_use(plan->colour_size);
}

bool plan_looks_scattered(const struct plan *plan, struct range run)
{
    const uint32_t near = 1 << 14, samples = 16;
    size_t jumps = 0;
    for (size_t k = run.begin + 1; plan->bodies > near && k < run.end;
         k += (run.end - run.begin) / samples + 1)
        jumps += plan->a[k] - plan->a[k - 1] + near > 2 * near;
    return jumps > samples / 4;
}

void give_colour(const struct plan *plan, size_t contact, unsigned colour, struct tally *tally)
{
    const uint32_t a = plan->a[contact], b = plan->b[contact],
                   bit = colour < COLOURS ? 1u << colour : 0;
    const bool a_fixed = plan->fixed[a], b_fixed = plan->fixed[b];
    plan->mark[contact] =
        (uint8_t)(colour | (a_fixed ? MARK_A_FIXED : 0) | (b_fixed ? MARK_B_FIXED : 0));
    tally->size[colour]++;
    tally->fixed_ends += (uint32_t)a_fixed + b_fixed;
    tally->wall_colours |= a_fixed || b_fixed ? bit : 0;
    if (!a_fixed)
        plan->colours_of[a] |= bit;
    if (!b_fixed)
        plan->colours_of[b] |= bit;
}

void give_free_colour(const struct plan *plan, size_t contact, struct tally *tally)
{
    const uint32_t a = plan->a[contact], b = plan->b[contact];
    give_colour(plan, contact,
                choose_colour(colours_taken(plan, a) | colours_taken(plan, b),
                              plan->fixed[a] || plan->fixed[b]),
                tally);
}
