/* A close look at every contact, which is too slow for each test of the tolerance. What it finds is
 * the same in any order of the rows, and on all ranks. */
#ifndef CAROM_LIB_METHOD_EXAMINATION_H
#define CAROM_LIB_METHOD_EXAMINATION_H

#include "lib/state/state.h"

struct rising_contact {
    double rise, jn;
    size_t row;
    int rank;
};

/* Changes are since the snapshot. Each sum is this rank's share, and state_total gives the whole.
 */
struct examination {
    double rounding;              /* the most, where a contact misses the tolerance */
    struct rising_contact rising; /* the one whose normal impulse rose most */
    double largest_fall;
    struct exact_sum yielding; /* compliance over stiffness, along the normals */
    /* The impulse that has gone into the bodies' momentum and into springs. */
    struct exact_sum taken_up;
    /* The work that bounces, biases and moving walls ask of the impulses. Where a solution is
     * certain, it changes only by the work of what the bodies take up. */
    struct exact_sum forcing, forcing_explained;
};

/* It renews the snapshot, which has a double for each row, unless that is null. */
void examine_contacts(const struct state *state, double tolerance, double *snapshot,
                      bool has_snapshot, struct examination *found);

/* Whether rounding alone explains the residual of the state that was examined. If no contact misses
 * the tolerance, the rounding of the velocities is all that is left. */
static inline bool is_within_rounding(const struct examination *found, double residual)
{
    const double margin = 4;
    return found->rounding == 0 || residual <= margin * found->rounding;
}

#endif
