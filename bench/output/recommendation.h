/* The variant to use on a set, with its margins, as JSON. */
#ifndef CAROM_BENCH_OUTPUT_RECOMMENDATION_H
#define CAROM_BENCH_OUTPUT_RECOMMENDATION_H

#include "bench/harness/rounds.h"

#include <jansson.h>

/* For a fixed amount of work, and to the tolerance. Each is null if no variant has such a time. */
void add_recommendations(json_t *set, const struct rounds *rounds);

/* Null if its median is not a number. */
json_t *json_estimate(struct estimate estimate);

/* Sets the keys over_RIVAL and against_RIVAL: the margin, and what it shows. */
void describe_margin(json_t *object, const char *rival, struct estimate margin);

#endif
