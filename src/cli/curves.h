/* What --convergence adds to a timing: how the residual falls, for solvers that pass their checks.
 */
#ifndef CAROM_CLI_CURVES_H
#define CAROM_CLI_CURVES_H

#include "bench/output/results.h"
#include "workload.h"

struct curves {
    const struct arguments *arguments;
    struct results *results;
    bool prints_tables;
    size_t wrong; /* variants that failed verification, and have no curve */
};

/* The workload is a network. */
bool add_curves(struct curves *curves, const struct workload *workload, struct failure *failure);

#endif
