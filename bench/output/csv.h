/* Results as tidy CSV: a row for each round of each case. docs/report.md lists the columns. */
#ifndef CAROM_BENCH_OUTPUT_CSV_H
#define CAROM_BENCH_OUTPUT_CSV_H

#include "suite/util/failure.h"

#include <jansson.h>

/* `rows` are objects. A column that a row lacks is taken from the context, or else left empty. */
bool results_save_csv(const json_t *rows, const json_t *context, const char *path,
                      struct failure *failure);

#endif
