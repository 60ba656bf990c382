/* The overflow keeps the ordering's order on every body, but contacts that do not depend on each
 * other can still share a vector. */
#ifndef CAROM_LIB_PLAN_OVERFLOW_H
#define CAROM_LIB_PLAN_OVERFLOW_H

#include "plan.h"

/* An arrangement calls this first, */
bool plan_lay_out_overflow(struct plan *plan);

/* and this once it has placed the other contacts. Every row then has its slot. */
bool plan_place_overflow_and_rows(struct plan *plan);

#endif
