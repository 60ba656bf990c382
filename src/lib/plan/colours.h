/* What the orderings share, as they give each contact its colour. */
#ifndef CAROM_LIB_PLAN_COLOURS_H
#define CAROM_LIB_PLAN_COLOURS_H

#include "plan.h"

/* `taken` has a bit for each colour on the contact's moving bodies. Walls take the highest that is
 * free, so that they have the last word in a sweep. */
static inline unsigned choose_colour(uint32_t taken, bool at_wall)
{
    return taken == UINT32_MAX ? OVERFLOW_COLOUR
           : at_wall           ? COLOURS - 1 - (unsigned)__builtin_clz(~taken)
                               : (unsigned)__builtin_ctz(~taken);
}

/* What one thread's contacts add to the plan. */
struct tally {
    _Alignas(CACHE_LINE) uint32_t size[COLOURS + 1];
    uint32_t fixed_ends, wall_colours;
    struct span bodies; /* for the ordering's own use */
};

/* False if out of memory. */
bool begin_colouring(struct plan *plan);
/* The first starts the plan's counts again, and the second adds to them. */
void take_tallies(struct plan *plan, const struct tally *tallies, size_t count);
void add_tallies(struct plan *plan, const struct tally *tallies, size_t count);

/* From a few of these contacts: whether their bodies lie too far apart for the cache. */
bool plan_looks_scattered(const struct plan *plan, struct range run);

static inline uint32_t colours_taken(const struct plan *plan, uint32_t body)
{
    return plan->fixed[body] ? 0 : plan->colours_of[body];
}

void give_colour(const struct plan *plan, size_t contact, unsigned colour, struct tally *tally);
void give_free_colour(const struct plan *plan, size_t contact, struct tally *tally);

/* The usual case of that, for a contact between `a` and `b`. It declines a wall and the overflow by
 * one test, for a fixed body looks full. */
static inline bool give_lowest_colour(uint32_t *a, uint32_t *b, uint8_t *mark, struct tally *tally)
{
    const uint32_t on_a = *a, on_b = *b, taken = on_a | on_b;
    if (__builtin_expect(taken == UINT32_MAX, 0))
        return false;
    const uint32_t lowest = ~taken & (taken + 1), colour = choose_colour(taken, false);
    *a = on_a | lowest;
    *b = on_b | lowest;
    *mark = (uint8_t)colour;
    tally->size[colour]++;
    return true;
}

#endif
