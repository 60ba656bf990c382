/* What a method iterates on: bodies with their contacts, or a local problem. Both are states, and
 * take the same passes, so this holds only what differs. */
#ifndef CAROM_LIB_METHOD_SYSTEM_H
#define CAROM_LIB_METHOD_SYSTEM_H

#include "examination.h"
#include "lib/state/transfer.h"

struct system {
    /* It keeps velocities beside the impulses, and rounding parts the two. If not, it has nothing
     * to rebuild or to correct, and its bodies know only BODIES_EXTRAPOLATE. */
    bool drifts;
    /* How much of the impulses' own residual the rounding of the velocities may hide. */
    double (*hidden_residual)(const struct transfer *transfer);
    /* Adds what is taken up, and its work, to what the contacts showed. It renews the snapshot,
     * which has a double for each velocity of each body. */
    void (*examine)(const struct transfer *transfer, double *snapshot, bool has_snapshot,
                    struct examination *found);
};

extern const struct system system_of_bodies;

#endif
