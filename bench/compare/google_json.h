/* Google Benchmark prints its JSON by hand, and what it prints is not always JSON. */
#ifndef CAROM_BENCH_COMPARE_GOOGLE_JSON_H
#define CAROM_BENCH_COMPARE_GOOGLE_JSON_H

#include <jansson.h>

/* Takes UTF-8 with bare NaN or Infinity, control codes in strings, numbers in any locale, and
 * counters that repeat a key of the library's own. Every number becomes a real. */
json_t *google_json_parse(const char *text, json_error_t *error);

#endif
