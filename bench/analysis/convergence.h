/* How fast the residual falls, by sweeps and by time, in coloured order and in input order. */
#ifndef CAROM_BENCH_ANALYSIS_CONVERGENCE_H
#define CAROM_BENCH_ANALYSIS_CONVERGENCE_H

#include "bench/harness/statistics.h"
#include "suite/solve/solve_set.h"

enum { CONVERGENCE_POINTS = 10 };
enum order { ORDER_COLOURED, ORDER_INPUT, ORDERS };

struct convergence {
    carom_outcome coloured; /* says which variant ran */
    struct {
        int sweeps;
        double residual[ORDERS];
        struct estimate seconds[ORDERS]; /* a whole solve's, the plan included */
    } points[CONVERGENCE_POINTS];
};

/* Input order is the plain baseline. The set must be a network. */
bool measure_convergence(struct convergence *convergence, carom_solver *solver,
                         const struct set *set, struct settings settings, struct variant variant,
                         struct failure *failure);

#endif
