/* The gate on stored runs, which were not paired and may have met other noise. */
#ifndef CAROM_BENCH_COMPARE_STORED_RUNS_H
#define CAROM_BENCH_COMPARE_STORED_RUNS_H

#include "comparison.h"

/* Reads and judges them. A side is a file, several with commas between, or a folder of them. */
bool compare_files(struct comparison *comparison, struct failure *failure);

#endif
