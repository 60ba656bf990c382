#ifndef CAROM_LIB_PLAN_MANIFOLD_H
#define CAROM_LIB_PLAN_MANIFOLD_H

#include "plan.h"

/* Gives each row its slot, once the manifolds have theirs. */
void plan_place_rows(struct plan *plan);

#endif
