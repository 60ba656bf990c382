/* Every subject on one input, verified, then timed in interleaved rounds. */
#ifndef CAROM_BENCH_HARNESS_ROUNDS_H
#define CAROM_BENCH_HARNESS_ROUNDS_H

#include "bench/subjects/groups.h"
#include "bench/subjects/plugins/roster.h"
#include "bench/subjects/subject.h"
#include "statistics.h"
#include "suite/solve/selection.h"

#include <regex.h>

/* Which cases `run` times. Every stage, count of threads and placement of every kernel would take
 * many minutes, so the widest kernels stand for the rest. No timing decides which: two runs on one
 * machine have the same cases, and can be compared. */
enum coverage {
    COVER_EVERYTHING,
    /* The ranked variants, the baseline and the user's plug-ins, in the stages sweep, solve and
       total. */
    COVER_RANKING,
    /* The same, but a narrow kernel has only the last two, by which it is ranked. */
    COVER_BRIEF_RANKING,
    /* Sweeps alone: theirs, the peers', and the widest kernel's at every count of threads and
     * placement. The limits too. A large set has no peers and no narrow kernels. */
    COVER_SWEEPS,
    /* The ranking, the sweeps, and every stage of the widest kernel, the baseline and those
       plug-ins. */
    COVER_REPORT,
    /* The stage converge alone, and not the baseline's, which has only single precision. */
    COVER_RACE,
    /* Under mpiexec: the variants alone, in the stages that are whole calls. */
    COVER_SCALING
};

struct rounds_options {
    struct selection selection;
    /* One input's, borrowed. The first has no tolerance, and is the one by which variants are
     * ranked. With none, the rounds time the machine's limits. */
    const struct problem *problems;
    size_t problem_count;
    enum coverage coverage;
    const struct selection *ranked; /* complete, or null to cover everything */
    const regex_t *filter;          /* on cases' names; may be null */
    const struct roster *roster;    /* of plug-ins; may be null */
    const struct groups *groups;    /* null without mpiexec */
    /* In weak scaling over them: the input as it was typed, and what it was multiplied by, which is
     * the ranks times the threads of every case. Else null and 0. */
    const char *weak_input;
    int processors;
    bool limits, counters;
    int repetitions;      /* 0 for as many as end by the deadline, from 3 to 9 */
    uint64_t deadline;    /* by clock_ns */
    double least_seconds; /* spent on one repetition of one case */
    int reuse;            /* solves that share a plan, for the ranking */
};

enum { CASE_NAME_BYTES = 704, SUFFIX_BYTES = 192 };

/* One stage of one subject. The arrays have a value for each round. */
struct timed_case {
    char name[CASE_NAME_BYTES];
    const struct subject *subject;
    enum timed_stage stage;
    double units; /* the subject's, times the sweeps in the sweep stage */
    double ns_per_unit[MOST_REPETITIONS], cpu_seconds[MOST_REPETITIONS];
    double iterations[MOST_REPETITIONS];
    double waiting[MOST_REPETITIONS]; /* the share of the threads' time */
    struct sent sent;
    double counts[COUNTERS]; /* for each unit; NaN if not counted */
};

struct refusal {
    const struct subject *subject;
    enum readiness readiness;
    struct failure why;
    char name[CASE_NAME_BYTES]; /* of its first case */
};

/* Borrows the options. */
struct rounds {
    const struct set *set; /* of the first problem, or null */
    const struct rounds_options *options;
    struct subject *subjects;
    struct timed_case *cases;
    struct refusal *refusals;
    struct fixture *fixtures; /* once they are open: one for each problem, or one with no set */
    size_t subject_count, case_count, refusal_count, fixture_count;
    size_t count;                       /* of the rounds that have run */
    char settings_suffix[SUFFIX_BYTES]; /* of the first problem, such as "/sweeps:4" */
    const char *ordering;               /* that the library says it ran */
    size_t colour_size[COLOURS + 1];
};

/* Lists the cases. Close the rounds either way. */
bool rounds_open(struct rounds *rounds, const struct rounds_options *options,
                 const struct topology *topology, struct failure *failure);

/* A subject that is refused loses its cases, and gains a refusal. */
bool rounds_run(struct rounds *rounds, carom_solver *solver, struct failure *failure);

/* The first part of running them, for a caller that takes the turns itself. */
bool rounds_open_fixtures(struct rounds *rounds, carom_solver *solver, struct failure *failure);

void rounds_close(struct rounds *rounds);

static inline const struct problem *problem_of(const struct rounds *rounds,
                                               const struct subject *subject)
{
    return &rounds->options->problems[subject->problem];
}

/* The name that a subject's case has in a stage. */
void name_case(char name[CASE_NAME_BYTES], const struct problem *problem,
               const struct subject *subject, enum timed_stage stage);

const char *stage_name(enum timed_stage stage);

#endif
