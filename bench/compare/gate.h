/* The regression gate: compares two executables, or two sides of stored results. */
#ifndef CAROM_BENCH_COMPARE_GATE_H
#define CAROM_BENCH_COMPARE_GATE_H

#include "comparison.h"

/* False if nothing could be compared. */
bool gate_run(struct comparison *comparison, struct failure *failure);

#endif
