/* One run's results, in Google Benchmark's JSON format: ours, or any other program's. */
#ifndef CAROM_BENCH_COMPARE_RUN_FILE_H
#define CAROM_BENCH_COMPARE_RUN_FILE_H

#include "comparison.h"

/* Returns {"context", "sets", "cases"}, or null. Under each case's name stand its "times" in
 * nanoseconds, and any "iterations", "checksum", "failed" and "skipped". Our own files also have
 * "controls", in the same form: what was timed beside the cases, and is not our code. */
json_t *run_file_read(const char *path, struct failure *failure);

/* The entry is one of "cases", and may be null. */
struct case_status run_file_status(const json_t *entry);

/* Adds the entry's times. */
void run_file_times(const json_t *entry, struct sample *times);

/* NaN if the entry has no times. */
double run_file_median(const json_t *entry);

#endif
