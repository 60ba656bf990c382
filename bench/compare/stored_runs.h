/* Intervals and verdicts from stored runs, which were not paired and may have met other noise. */
#ifndef CAROM_BENCH_COMPARE_STORED_RUNS_H
#define CAROM_BENCH_COMPARE_STORED_RUNS_H

#include "comparison.h"

/* Judges each open case. A side is an array of run files. */
void judge_stored_runs(struct comparison *comparison, json_t *const runs[SIDES]);

#endif
