/* Stored results, ours or any Google Benchmark program's, as the report takes them. */
#ifndef CAROM_BENCH_REPORT_STORED_H
#define CAROM_BENCH_REPORT_STORED_H

#include "suite/util/failure.h"

#include <glib.h>
#include <jansson.h>

/* The file with one row for each case, in nanoseconds, or null. */
json_t *read_summary(const char *path, struct failure *failure);

/* A list of those, or null. A folder stands for its .json files. It adds their paths to `files`. */
json_t *read_summaries(GPtrArray *files, const char *const *inputs, size_t count,
                       struct failure *failure);

#endif
