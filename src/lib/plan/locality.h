/* How close the bodies in contact lie, as the caller numbers them. */
#ifndef CAROM_LIB_PLAN_LOCALITY_H
#define CAROM_LIB_PLAN_LOCALITY_H

#include "plan.h"

/* Sets the bandwidth and the spans of a plan that is coloured. */
bool plan_measure_locality(struct plan *plan);

#endif
