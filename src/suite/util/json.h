/* Values for Jansson that cannot fail for their content, and files of JSON. */
#ifndef CAROM_SUITE_UTIL_JSON_H
#define CAROM_SUITE_UTIL_JSON_H

#include "failure.h"

#include <jansson.h>

#include <stdint.h>

/* Bytes that are not UTF-8, as in some file names, become U+FFFD. */
json_t *json_text(const char *text);
/* JSON has no NaN or infinity: they become null. */
json_t *json_number(double value);
json_t *json_count(size_t count);
json_t *json_checksum(uint64_t checksum);

/* "" and 0 where the key is absent. */
const char *text_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);

bool json_save(const json_t *value, const char *path, struct failure *failure);

#endif
