/* Which case each row of Google Benchmark's results belongs to, in files of any age. */
#ifndef CAROM_BENCH_COMPARE_GOOGLE_ROWS_H
#define CAROM_BENCH_COMPARE_GOOGLE_ROWS_H

#include <jansson.h>

/* Sets each row's "run_name" and "aggregate_name", which is "" for a repetition. Cases of one name
 * are numbered in the order of their registration. */
void google_rows_label(json_t *rows);

/* The name of the case that has `earlier` namesakes before it. Free it with g_free. */
char *numbered_name(const char *name, size_t earlier);

#endif
