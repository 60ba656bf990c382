/* Persistent bodies and manifolds that come, change and go at random, with the caller's own copy of
 * each. It has walls, a hub in the overflow, and every kind of manifold. Copy the struct to go
 * back. */
#ifndef CAROM_TESTS_SUPPORT_CHURN_H
#define CAROM_TESTS_SUPPORT_CHURN_H

#include "support.h"

enum { CHURN_BODIES = 160, CHURN_MANIFOLDS = 400 };

struct churn {
    struct random random;
    size_t dimensions;
    bool has_tensors;
    int steps;
    /* A handle is 0 while its place is empty. */
    struct churn_body {
        carom_handle handle;
        carom_body body;
        int manifolds;
    } bodies[CHURN_BODIES];
    struct churn_manifold {
        carom_handle handle;
        size_t a, b;
        carom_manifold manifold;
    } manifolds[CHURN_MANIFOLDS];
};

#define SUCCEEDS(solver, call)                                                                     \
    EXPECT((call) == CAROM_OK, "%s: %s", #call, carom_last_error(solver)->message)

/* Resets the solver. */
void churn_begin(struct churn *churn, carom_solver *solver, uint64_t seed, size_t dimensions,
                 bool has_tensors);
/* Changes about one in six, and returns the length of the next step, which varies. */
double churn_change(struct churn *churn, carom_solver *solver);
/* Of all that the two getters give. */
uint64_t churn_checksum(const struct churn *churn, carom_solver *solver);
/* Changes and advances, and returns the checksum. */
uint64_t churn_run(struct churn *churn, carom_solver *solver, int steps);

#endif
