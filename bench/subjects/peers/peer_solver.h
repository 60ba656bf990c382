/* Another project's solver that takes a network's own contacts, and so answers the same problem. */
#ifndef CAROM_BENCH_SUBJECTS_PEERS_PEER_SOLVER_H
#define CAROM_BENCH_SUBJECTS_PEERS_PEER_SOLVER_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

struct peer_solver {
    /* Builds all that it needs, which is not timed. Null, with the reason, if it cannot. */
    void *(*pose)(const struct set *set, double bounce_below, struct failure *failure);
    /* From these impulses. An absent column is 0. */
    void (*start)(void *posed, struct reals jn, struct reals jt);
    /* Goes on from where it is. */
    bool (*iterate)(void *posed, int iterations, struct failure *failure);
    /* Fills in the impulses, but not those of contacts that cannot move. */
    void (*read)(void *posed, const struct solution *solution);
    void (*destroy)(void *posed);
};

#endif
