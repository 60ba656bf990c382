/* Stored results, ours or any Google Benchmark program's, as the report takes them. */
#ifndef CAROM_BENCH_REPORT_STORED_H
#define CAROM_BENCH_REPORT_STORED_H

#include "suite/util/failure.h"

#include <jansson.h>

/* The file with one row for each case, in nanoseconds, or null. */
json_t *read_summary(const char *path, struct failure *failure);

#endif
