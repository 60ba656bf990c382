/* Every subject on one set, verified, then timed in interleaved rounds. */
#ifndef CAROM_BENCH_HARNESS_ROUNDS_H
#define CAROM_BENCH_HARNESS_ROUNDS_H

#include "coverage.h"
#include "statistics.h"

#include <regex.h>

struct rounds_options {
    struct selection selection;
    struct settings settings;
    const struct scene *scene; /* null unless the set is a scene that has been run */
    enum coverage coverage;
    const struct selection *ranked; /* for the coverage */
    const regex_t *filter;          /* on cases' names; may be null */
    bool peers, limits, counters;
    int repetitions;      /* 0 for as many as end by the deadline, from 3 to 9 */
    uint64_t deadline;    /* by clock_ns */
    double least_seconds; /* spent on one repetition of one case */
};

/* One stage of one subject. The arrays have a value for each round. */
struct timed_case {
    char name[704];
    const struct subject *subject;
    enum timed_stage stage;
    double units; /* the subject's, times the sweeps in the sweep stage */
    double ns_per_unit[MOST_REPETITIONS], cpu_seconds[MOST_REPETITIONS];
    double iterations[MOST_REPETITIONS];
    double waiting[MOST_REPETITIONS]; /* the share of the threads' time */
    double counts[COUNTERS];          /* for each unit; NaN if not counted */
};

struct refusal {
    const struct subject *subject;
    bool wrong; /* else it was only skipped */
    struct failure why;
};

/* Borrows the set and the options. With no set, it times the machine's limits. */
struct rounds {
    const struct set *set;
    const struct rounds_options *options;
    struct subject *subjects;
    struct timed_case *cases;
    struct refusal *refusals;
    size_t subject_count, case_count, refusal_count;
    size_t count;              /* of the rounds that have run */
    char settings_suffix[192]; /* ends each case's name, such as "/sweeps:4" */
    const char *ordering;
    size_t colour_size[COLOURS + 1];
};

/* Lists the cases. Close the rounds either way. */
bool rounds_open(struct rounds *rounds, const struct set *set, const struct rounds_options *options,
                 const struct topology *topology, struct failure *failure);

/* A subject that is refused loses its cases, and gains a refusal. */
bool rounds_run(struct rounds *rounds, carom_solver *solver, struct failure *failure);

void rounds_close(struct rounds *rounds);

const char *stage_name(enum timed_stage stage);

#endif
