/* What `run` times for its report, beyond the variants that it ranks. Every stage, count of threads
 * and placement of every kernel would take many minutes, so one kernel stands for the rest. */
#ifndef CAROM_BENCH_HARNESS_COVERAGE_H
#define CAROM_BENCH_HARNESS_COVERAGE_H

#include "cases.h"

enum {
    RANKED_STAGES = STAGE_BIT(TIMED_SWEEP) | STAGE_BIT(TIMED_SOLVE) | STAGE_BIT(TIMED_TOTAL),
};

/* These borrow a complete selection. */

/* It and the baseline, in the ranked stages. */
struct sieve sieve_for_ranking(const struct selection *ranked);

/* Sweeps alone: its own, the peers', and its widest kernel's at every count of threads and
 * placement. The limits too. */
struct sieve sieve_for_sweeps(const struct selection *ranked);

/* Both of those, and every stage of the widest kernel and the baseline. */
struct sieve sieve_for_study(const struct selection *ranked);

#endif
