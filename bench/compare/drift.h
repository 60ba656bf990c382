/* How much of a change between stored runs may be the machine's doing, where the runs are too few
 * to show that themselves. The rules are empirical; docs/gating.md says how often they are wrong.
 */
#ifndef CAROM_BENCH_COMPARE_DRIFT_H
#define CAROM_BENCH_COMPARE_DRIFT_H

#include "comparison.h"

struct drift;

/* It learns from every case that both sides timed, in arrays of struct run_file. `given` is the
 * user's own figure, or NaN. */
struct drift *drift_open(GPtrArray *const runs[SIDES], double given);
void drift_close(struct drift *drift);

/* The least that this side's cost can be, over the other's. */
double drift_least_ratio(const struct drift *drift, const char *name, enum side side);

/* The factor by which the machine may have sped up, and so hidden a loss. */
double drift_hiding_factor(const struct drift *drift);

/* The factor by which what no commit can change has typically moved, either way. */
double drift_of_controls(const struct drift *drift);

#endif
