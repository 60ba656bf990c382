/* Results in Google Benchmark's JSON format. schema/results.schema.json lists the keys. */
#ifndef CAROM_BENCH_OUTPUT_RESULTS_H
#define CAROM_BENCH_OUTPUT_RESULTS_H

#include "bench/harness/rounds.h"

#include <jansson.h>

enum { RESULTS_FORMAT_VERSION = 1 };

/* They have a row for each repetition, as compare.py wants. This takes the context over. */
json_t *results_new(json_t *context);
/* Returns a new list of the rows that it added. */
json_t *results_add_rounds(json_t *results, const struct rounds *rounds);
/* To the set's entry, if it has one. */
void results_add_refusal(json_t *results, const struct set *set, const struct refusal *refusal);
void results_add_refused_input(json_t *results, const char *input, const char *reason);
/* Adds the set's name to the entry, which it takes over, and the entry to a list such as
 * "pictures". */
void results_add_entry(json_t *results, const char *list, const struct set *set, json_t *entry);

/* A column that a row lacks is taken from its set or the context, or else left empty. */
bool results_save_csv(const json_t *results, const char *path, struct failure *failure);

/* What ran in the case of this name. */
json_t *describe_solver(const char *name, const struct subject *subject);
/* Adds the sweeps, the residuals and the verdict. */
void describe_attempt(json_t *object, const struct attempt *attempt);
/* Adds the residuals of its answer, or the deviation of its step, if it has them. */
void describe_closeness(json_t *object, const struct subject *subject);
json_t *json_set_name(const struct set *set);

#endif
