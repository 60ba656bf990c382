/* Reads results in Google Benchmark's JSON format: ours, or any program's, of any age. */
#ifndef CAROM_BENCH_COMPARE_RESULTS_READER_H
#define CAROM_BENCH_COMPARE_RESULTS_READER_H

#include "suite/util/failure.h"

#include <glib.h>
#include <jansson.h>

/* Adds copies of the paths of a folder's .json files, in order. Any other path stands for itself.
 */
bool results_list(GPtrArray *paths, const char *path, struct failure *failure);

/* These return the whole file, or null. Every number is a real. Each row of "benchmarks" gains a
 * "run_name", which is its case, and an "aggregate_name", which is "" for a repetition. Cases of
 * one name are numbered in the order of their registration. */
json_t *results_load(const char *path, struct failure *failure);
json_t *results_parse(const char *text, const char *source, struct failure *failure);

bool results_are_ours(const json_t *results);

/* In nanoseconds; NaN unless the key holds a time. */
double row_time(const json_t *row, const char *key);

/* The name of the case that has `earlier` namesakes before it. Free it with g_free. */
char *numbered_name(const char *name, size_t earlier);

#endif
