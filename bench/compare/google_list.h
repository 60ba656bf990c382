/* The cases of a Google Benchmark program, told from whatever else it prints. */
#ifndef CAROM_BENCH_COMPARE_GOOGLE_LIST_H
#define CAROM_BENCH_COMPARE_GOOGLE_LIST_H

#include "paired_runs.h"

/* Adds each case to `filters`: under its name, the flag that runs it. */
bool google_list_cases(struct paired_runs *runs, enum side side, json_t *filters,
                       struct failure *failure);

#endif
