/* Takes the velocities out of a global problem, whatever its M, and puts them back. In a build
 * without CXSparse these only say so. */
#ifndef CAROM_SUITE_FORMATS_FCLIB_CONDENSE_H
#define CAROM_SUITE_FORMATS_FCLIB_CONDENSE_H

#include "problem.h"

/* W = H'M^-1 H and q = H'M^-1 f + w. */
void condense_to_set(const struct fclib_problem *problem, struct set *set);

/* Solves M v = b, in the place of b. */
void solve_with_masses(const struct fclib_problem *problem, double *b);

#endif
