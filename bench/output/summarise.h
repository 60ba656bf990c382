/* Results with one row for each case. Dashboards read these, and so does the report's program. */
#ifndef CAROM_BENCH_OUTPUT_SUMMARISE_H
#define CAROM_BENCH_OUTPUT_SUMMARISE_H

#include <jansson.h>

#include <stdbool.h>

/* Each row must have a `run_name`, and times in nanoseconds. A case gets the median of each number,
 * the interval of its time and, on several threads, its speed-up over one. A case with no time
 * becomes a warning, for a dashboard would take it for a fast one. A summary stays as it is. */
json_t *summarise_results(const json_t *results);

bool row_did_not_run(const json_t *row);

/* A row's ranks times its threads. */
double processors_of(const json_t *row);

/* As strcmp. The rows of one family differ only in their variants and their ranks. A weak case has
 * a set of its own, and belongs with the others that grew from its input. */
int compare_families(const json_t *row, const json_t *other);

#endif
