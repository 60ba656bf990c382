/* Runs the Python program that draws the report. */
#ifndef CAROM_BENCH_REPORT_PYTHON_H
#define CAROM_BENCH_REPORT_PYTHON_H

#include "suite/util/failure.h"

#include <jansson.h>

/* Returns the last message of main.py, which explains the scope, or null. */
json_t *python_draw(const json_t *summaries, const char *const *paths, const char *scope,
                    struct failure *failure);

#endif
