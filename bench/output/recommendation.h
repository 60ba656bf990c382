/* The variant to use on a set, with its margins, as JSON. */
#ifndef CAROM_BENCH_OUTPUT_RECOMMENDATION_H
#define CAROM_BENCH_OUTPUT_RECOMMENDATION_H

#include "bench/harness/rounds.h"

#include <jansson.h>

/* For a fixed amount of work, and to the tolerance. Null if no variant has a time for that. */
json_t *describe_recommendation(const struct rounds *rounds);
json_t *describe_recommendation_to_tolerance(const struct rounds *rounds);

/* Null if its median is not a number. */
json_t *json_estimate(struct estimate estimate);

/* Sets the keys over_RIVAL and against_RIVAL: the margin, and what it shows. */
void describe_margin(json_t *object, const char *rival, struct estimate margin);

#endif
