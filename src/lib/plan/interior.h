/* Finds the middle of a set that its overflow leaves alone, in which tiles may overlap passes. */
#ifndef CAROM_LIB_PLAN_INTERIOR_H
#define CAROM_LIB_PLAN_INTERIOR_H

#include "plan.h"

/* Once the overflow is laid out. Returns how many parts those threads should have. */
size_t find_interior(struct plan *plan, size_t threads);

/* Once the tiles are built. */
void find_interior_tiles(struct plan *plan);

#endif
