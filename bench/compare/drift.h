/* How much of a change between stored runs may be the machine's doing, where the runs are too few
 * to show that themselves. The rules are empirical; docs/gating.md says how often they are wrong.
 */
#ifndef CAROM_BENCH_COMPARE_DRIFT_H
#define CAROM_BENCH_COMPARE_DRIFT_H

#include "comparison.h"

struct drift_factors {
    double hiding;   /* by which the machine may have sped up, and so hidden a loss */
    double controls; /* by which what no commit can change has typically moved, either way */
};

/* Sets each case's least_ratios. It learns from every case that both sides timed, even those that
 * the filter leaves out. A side is an array of struct run_file. */
struct drift_factors drift_assess(struct comparison *comparison, GPtrArray *const runs[SIDES]);

#endif
