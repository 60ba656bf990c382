/* Runs the Python program that draws the report. */
#ifndef CAROM_BENCH_REPORT_PYTHON_H
#define CAROM_BENCH_REPORT_PYTHON_H

#include "suite/util/failure.h"

#include <jansson.h>

enum drawing_scope { DRAW_PAGE, DRAW_EVERY_PLOT, DRAW_FOR_PAPER, SUMMARISE_ONLY };

/* Returns main.py's last message for these files of results, or null. */
json_t *python_draw(const char *const *paths, size_t count, enum drawing_scope scope,
                    struct failure *failure);

#endif
