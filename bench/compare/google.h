/* The two things that are hard to learn from a Google Benchmark program: its cases and counts. */
#ifndef CAROM_BENCH_COMPARE_GOOGLE_H
#define CAROM_BENCH_COMPARE_GOOGLE_H

#include "paired_runs.h"
#include "run_file.h"

/* Adds each case to `filters`: under its name, the flag that runs it. */
bool google_list_cases(struct paired_runs *runs, enum side side, json_t *filters,
                       struct failure *failure);

/* Makes the library log each of its timed runs, which google_count needs. */
#define GOOGLE_LOG_FLAG "--v=3"

/* The instructions in an iteration of one of the run's cases. If that is NaN, it sets the fault. */
double google_count(struct process *process, const struct run_file *run,
                    const struct run_case *entry);

#endif
