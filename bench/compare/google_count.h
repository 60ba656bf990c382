/* Finds, among the runs that callgrind counted, the one that Google Benchmark reported. */
#ifndef CAROM_BENCH_COMPARE_GOOGLE_COUNT_H
#define CAROM_BENCH_COMPARE_GOOGLE_COUNT_H

#include "bench/subprocess.h"

#include <jansson.h>

/* Makes the library log each of its timed runs. */
#define GOOGLE_LOG_FLAG "--v=3"

/* The instructions in an iteration of one of a run file's cases. NaN if they are not known. */
double google_count(const struct subprocess *subprocess, const json_t *run, const json_t *entry,
                    struct failure *why);

#endif
