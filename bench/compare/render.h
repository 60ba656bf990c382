/* A comparison, for a terminal, for a pull request, and for programs. */
#ifndef CAROM_BENCH_COMPARE_RENDER_H
#define CAROM_BENCH_COMPARE_RENDER_H

#include "comparison.h"

void comparison_print(const struct comparison *comparison, FILE *stream);
void comparison_print_markdown(const struct comparison *comparison, FILE *stream);
json_t *comparison_json(const struct comparison *comparison);

#endif
