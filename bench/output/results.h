/* Results in Google Benchmark's JSON format. docs/formats.md lists the keys. */
#ifndef CAROM_BENCH_OUTPUT_RESULTS_H
#define CAROM_BENCH_OUTPUT_RESULTS_H

#include "bench/analysis/convergence.h"
#include "bench/analysis/error_curve.h"
#include "bench/harness/rounds.h"

#include <jansson.h>

enum { RESULTS_FORMAT_VERSION = 1 };

/* `full` has a row for each repetition, as compare.py wants; `summary` has one for each case, as
 * dashboards want. They share their other members, pictures aside. */
struct results {
    json_t *full, *summary, *csv_rows;
};

/* Takes the context over. */
void results_open(struct results *results, json_t *context);
void results_add_rounds(struct results *results, const struct rounds *rounds);
void results_add_convergence(struct results *results, const struct set *set,
                             const struct convergence *convergence);
void results_add_error_curve(struct results *results, const struct problem *problem,
                             const struct subject *subject, const struct error_curve *curve);
/* To the set's entry, if it has one. */
void results_add_refusal(struct results *results, const struct set *set,
                         const struct refusal *refusal);
/* Takes the picture over. */
void results_add_picture(struct results *results, const struct set *set, json_t *picture);
void results_close(struct results *results);

/* Adds the sweeps, the residuals and the verdict. */
void describe_attempt(json_t *object, const struct attempt *attempt);
/* Adds the residuals of its answer, or the deviation of its step, if it has them. */
void describe_closeness(json_t *object, const struct subject *subject);
json_t *json_set_name(const struct set *set);

#endif
