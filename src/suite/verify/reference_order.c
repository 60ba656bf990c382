#include "reference_order.h"

#include <math.h>
#include <stdlib.h>

bool reference_continues_manifold(const struct set *set, size_t row)
{
    return !set->is_3d && set_is_general(set) && row > 0 && row < set->contacts &&
           set->a[row] == set->a[row - 1] && set->b[row] == set->b[row - 1] &&
           set_contact_value(set, CONTACT_NX, row) == set_contact_value(set, CONTACT_NX, row - 1) &&
           set_contact_value(set, CONTACT_NY, row) == set_contact_value(set, CONTACT_NY, row - 1);
}

/* A contact takes the lowest colour free on its moving bodies, or the highest at a wall. */
static int8_t take_colour(const struct set *set, uint32_t *taken, uint32_t a, uint32_t b)
{
    const bool at_wall = set_is_fixed(set, a) || set_is_fixed(set, b);
    for (int tries = 0; tries < REFERENCE_COLOURS; tries++) {
        const int colour = at_wall ? REFERENCE_COLOURS - 1 - tries : tries;
        if ((taken[a] | taken[b]) >> colour & 1)
            continue;
        taken[a] |= set_is_fixed(set, a) ? 0 : 1u << colour;
        taken[b] |= set_is_fixed(set, b) ? 0 : 1u << colour;
        return (int8_t)colour;
    }
    return REFERENCE_OVERFLOW;
}

/* The rows that are coloured together: all of them, unless the ordering is red-black. */
static size_t block_length(const struct set *set, const struct ordering *ordering)
{
    size_t length = 4096;
    while ((double)length < 16 * sqrt((double)set->contacts))
        length *= 2;
    return ordering == &ordering_red_black ? length : set->contacts;
}

bool reference_order(const struct set *set, const struct ordering *ordering, int8_t *colour,
                     uint32_t *order)
{
    uint32_t *taken = calloc(set->bodies + 1, sizeof *taken);
    if (!taken)
        return false;
    const bool manifolds = ordering && ordering->joins_rows;
    const size_t length = block_length(set, ordering);
    for (size_t parity = 0; parity < 2; parity++) {
        for (size_t row = 0; row < set->contacts; row++) {
            if (row / length % 2 != parity)
                continue;
            colour[row] = take_colour(set, taken, set->a[row], set->b[row]);
            if (manifolds && reference_continues_manifold(set, row + 1)) {
                colour[row + 1] = colour[row];
                row++;
            }
        }
    }
    free(taken);
    size_t count = 0;
    for (int wanted = REFERENCE_OVERFLOW; count < set->contacts; wanted++)
        for (uint32_t row = 0; row < set->contacts; row++)
            if (colour[row] == wanted)
                order[count++] = row;
    return true;
}
