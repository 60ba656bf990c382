/* Races variants on a set, a few dimensions at a time, and drops the losers early. */
#ifndef CAROM_BENCH_TUNE_RACE_H
#define CAROM_BENCH_TUNE_RACE_H

#include "bench/harness/statistics.h"
#include "bench/subjects/subject.h"
#include "suite/solve/selection.h"

#include <jansson.h>

/* Variants this close are tied, and the one with fewer threads wins. */
#define RACE_TIE 0.02

struct race_options {
    struct selection selection; /* complete; its first tile and placement open the race */
    int reuse;      /* solves that share a plan */
    double seconds; /* past this, each stage is cut to its fewest rounds */
};

struct alternative {
    struct variant variant; /* its kernel is null if there is none */
    struct estimate margin; /* how many times as fast the winner is; NaN if there is none */
};

struct race_result {
    struct variant winner; /* its kernel is null if no variant reaches the tolerance */
    struct estimate ns_per_contact; /* for a solve and its share of the plan */
    struct alternative runner_up, by_default;
    size_t raced;
    /* To a tolerance: how far the winner got, or if none got there, how far they all did. */
    struct attempt reached;
    json_t *failed; /* {variant, reason} for each that is wrong; the caller frees it either way */
};

/* The least wins. `score` is a variant's cost over the fastest's. Among tied variants, fewer
 * threads come first, then fewer things asked of the system, then speed. */
double race_sort_key(const struct variant *variant, double score);

bool race(struct race_result *result, carom_solver *solver, const struct problem *problem,
          const struct race_options *options, struct failure *failure);

#endif
