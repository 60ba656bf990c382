/* An ordering gives each contact its colour. That decides in what order each body meets its
 * contacts, and so decides the bits. */
#ifndef CAROM_LIB_PLAN_ORDERING_H
#define CAROM_LIB_PLAN_ORDERING_H

#include <stdbool.h>

enum { COLOURS = 32, OVERFLOW_COLOUR = COLOURS };

struct plan;

/* These fill in the plan's colouring. False if out of memory. */
bool colour_greedily(struct plan *plan);
bool colour_red_black(struct plan *plan);

#endif
