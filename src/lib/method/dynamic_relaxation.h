/* Sweeps that act on the sum of each body's velocities over about the last `gain` sweeps, as if the
 * contacts were to undo its movement. Stresses that move no body then shift `gain` times as fast as
 * under Gauss-Seidel. The solutions are the same, unless the contacts dilate. */
#ifndef CAROM_LIB_METHOD_DYNAMIC_RELAXATION_H
#define CAROM_LIB_METHOD_DYNAMIC_RELAXATION_H

#include "method.h"

/* Runs up to MOST_PASSES, and leaves the velocities that the impulses give, with no momentum. It
 * goes on with the sums of the call before, which had `earlier_gain`, unless that is 0. */
void relax_dynamically(const struct iteration *iteration, struct dynamic_relaxation relaxation,
                       double earlier_gain, int sweeps);

#endif
