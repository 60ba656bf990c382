/* An ordering gives each contact its colour. That decides in what order each body meets its
 * contacts, and so decides the bits. */
#ifndef CAROM_LIB_PLAN_ORDERING_H
#define CAROM_LIB_PLAN_ORDERING_H

#include <stdbool.h>
#include <stddef.h>

enum { COLOURS = 32, OVERFLOW_COLOUR = COLOURS };

static inline size_t colours_in_use(const size_t sizes[COLOURS + 1])
{
    size_t count = 0;
    for (size_t colour = 0; colour < COLOURS; colour++)
        count += sizes[colour] > 0;
    return count;
}

struct plan;

/* These fill in the plan's colouring. False if out of memory, or if the plan has a clash. */
bool colour_greedily(struct plan *plan);
bool colour_red_black(struct plan *plan);
bool colour_as_given(struct plan *plan);
/* It needs the bodies' hashes. If it sets `has_strays`, the colours are not finished. */
bool colour_by_keys(struct plan *plan);

#endif
