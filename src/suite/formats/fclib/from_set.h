/* States a set as a global problem, with all of the law but Coulomb's folded into f and w. */
#ifndef CAROM_SUITE_FORMATS_FCLIB_FROM_SET_H
#define CAROM_SUITE_FORMATS_FCLIB_FROM_SET_H

#include "problem.h"
#include "suite/set/set.h"

/* Fills an empty problem; release it either way. Fixed bodies are left out, and so are contacts
 * between two of them. The solution may be null. */
bool problem_from_set(struct global_problem *problem, const struct set *set, double bounce_below,
                      const struct solution *solution, struct failure *failure);

#endif
