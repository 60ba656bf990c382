/* Results as tidy CSV: a row for each round of each case. */
#ifndef CAROM_BENCH_OUTPUT_CSV_H
#define CAROM_BENCH_OUTPUT_CSV_H

#include "suite/util/failure.h"

#include <jansson.h>

/* A column that a row lacks is taken from its set or the context, or else left empty. */
bool results_save_csv(const json_t *results, const char *path, struct failure *failure);

#endif
