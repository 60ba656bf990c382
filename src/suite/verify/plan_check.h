/* Checks a plan itself. A conflict between threads may change the bits only now and then. */
#ifndef CAROM_SUITE_VERIFY_PLAN_CHECK_H
#define CAROM_SUITE_VERIFY_PLAN_CHECK_H

#include "checks.h"
#include "lib/internal.h"

/* No batch holds a body twice, and the colours are the reference's. False if out of memory. */
bool check_plan_batches(const struct set *set, const int8_t *colour, const carom_solver *solver,
                        struct finding *finding);

#endif
