/* Finds the rigid bodies and the contacts that a global problem describes. */
#ifndef CAROM_SUITE_FORMATS_FCLIB_TO_SET_H
#define CAROM_SUITE_FORMATS_FCLIB_TO_SET_H

#include "problem.h"
#include "suite/set/set.h"

/* Fills an empty set, in its precision; release it either way. The problem's sizes must agree. If
 * any contact has only one body, a fixed world comes after the problem's own bodies. `skewed`
 * counts the contacts whose tangents had to be replaced. */
bool problem_to_set(const struct global_problem *problem, struct set *set, size_t *skewed,
                    struct failure *failure);

#endif
