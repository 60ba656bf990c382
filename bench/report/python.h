/* Runs the Python program that draws the report. */
#ifndef CAROM_BENCH_REPORT_PYTHON_H
#define CAROM_BENCH_REPORT_PYTHON_H

#include "suite/util/failure.h"

#include <jansson.h>

/* Returns main.py's {"page", "plots"} for these files of results, or null. */
json_t *python_draw(const char *const *paths, size_t count, bool every_plot,
                    struct failure *failure);

#endif
