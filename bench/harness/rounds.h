/* A heat: every contender on one set, verified, then timed in interleaved rounds. */
#ifndef CAROM_BENCH_HARNESS_ROUNDS_H
#define CAROM_BENCH_HARNESS_ROUNDS_H

#include "bench/subjects/subject.h"
#include "statistics.h"
#include "suite/solve/selection.h"

#include <regex.h>

struct heat_options {
    struct selection selection;
    struct settings settings;
    unsigned stages;
    const regex_t *filter; /* on cases' names; may be null */
    bool peers, limits, counters;
    int repetitions;      /* 0 for as many as fit in a minute, from 3 to 9 */
    double least_seconds; /* spent on one repetition of one case */
    void (*progress)(const char *doing, size_t done, size_t total); /* may be null */
};

/* One stage of one contender. The arrays have a value for each round. */
struct timed_case {
    char name[512];
    const struct contender *contender;
    enum timed_stage stage;
    int64_t iterations;
    double units; /* the contender's, times the sweeps in the sweep stage */
    double ns_per_unit[MOST_REPETITIONS], cpu_seconds[MOST_REPETITIONS];
    double waiting[MOST_REPETITIONS]; /* the share of the threads' time */
    double counts[COUNTERS];          /* for each unit; NaN if not counted */
};

struct refusal {
    const struct contender *contender;
    bool wrong; /* else it was only unsuited */
    struct failure why;
};

/* Borrows the set and the options. With no set, it is the ladder of the machine's limits. */
struct heat {
    const struct set *set;
    const struct heat_options *options;
    struct contender *contenders;
    struct timed_case *cases;
    struct refusal *refusals;
    size_t contender_count, case_count, refusal_count;
    size_t rounds;
    size_t colour_size[COLOURS + 1];
};

/* Lists the cases. Close the heat either way. */
bool heat_open(struct heat *heat, const struct set *set, const struct heat_options *options,
               const struct topology *topology, struct failure *failure);

/* A contender that is refused loses its cases, and gains a refusal. */
bool heat_run(struct heat *heat, carom_solver *solver, struct failure *failure);

void heat_close(struct heat *heat);

const char *stage_name(enum timed_stage stage);

#endif
