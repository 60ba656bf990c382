/* What the gate found: a verdict on each case, and on the whole. */
#ifndef CAROM_BENCH_COMPARE_COMPARISON_H
#define CAROM_BENCH_COMPARE_COMPARISON_H

#include "inference.h"
#include "suite/util/failure.h"

#include <glib.h>
#include <jansson.h>

#include <regex.h>

enum side { OLD, NEW, SIDES };

enum allowance { ALLOW_MISSING = 1, ALLOW_FAILED = 2, ALLOW_CHANGED = 4 };

struct gate_options {
    const char *sides[SIDES];
    const char *outputs[2]; /* which no file of results may be; either may be null */
    GPtrArray *inputs;      /* for carom's executables; none for the usual sets */
    GPtrArray *arguments;   /* given to both executables */
    const regex_t *filter;  /* may be null */
    double threshold;       /* a fraction, as is the drift */
    double drift;           /* how far apart two runs of one build may lie; NaN if not given */
    double budget;          /* seconds */
    unsigned allowed;       /* of enum allowance */
    bool instructions, fails_fast;
};

/* In the order of a report: the worst first. */
enum gate_verdict {
    GATE_FAILED,
    GATE_MISSING,
    GATE_SLOWER,
    GATE_NOISY,
    GATE_FASTER,
    GATE_SAME,
    GATE_ADDED,
    GATE_SKIPPED,
    GATE_VERDICTS
};

extern const char *const gate_verdict_names[GATE_VERDICTS];

/* A case starts as noisy, and stays so until the evidence says otherwise. */
struct gate_case {
    char *name;
    enum gate_verdict verdict;
    bool changed;                       /* its result has other bits */
    bool old_failed;                    /* so it has nothing to be compared with */
    char reason[400];                   /* may be "" */
    struct sample costs[SIDES], ratios; /* of short pairs, or the repetitions in files */
    struct estimate ratio;              /* new over old */

    /* Of a stored case: the least that each side's cost can be, over the other's. */
    double least_ratios[SIDES];

    /* Of an executable's case. */
    const char *input;                  /* the set that it runs on, if it is carom's */
    enum gate_verdict usual;            /* what its short pairs show */
    struct sample mean_costs, means;    /* OLD's costs in long pairs, and their ratios */
    bool by_means;                      /* its ratio is theirs */
    double short_seconds, long_seconds; /* that its pairs have taken */
    double loading_seconds;             /* of each pair, shared with its set's other cases */

    /* Of a Google Benchmark program's case. */
    char *filter; /* the flag that runs it */
    bool has_run, is_quick, fits_one_core, needs_all_cores;
    bool by_cpu_time;   /* in its latest short pair */
    bool never_waited;  /* in its latest pair, and so its CPU time tells all */
    bool runs_apart;    /* its two sides get in each other's way */
    double timed_share; /* of its latest pair's seconds, on one side */
};

struct comparison {
    const struct gate_options *options;
    const char *method; /* "paired", "instructions" or "files" */
    bool counts;        /* costs are instructions, and not times */
    struct gate_case *cases;
    size_t count;
    size_t tested; /* cases that share the risk */
    json_t *notes; /* sentences about the comparison as a whole */
    json_t *contexts[SIDES];
    double seconds;
    double longest_period; /* of a cost that every long pair would meet, in seconds; or NaN */
    double budget_needed;  /* NaN unless the budget ran out */
};

void comparison_open(struct comparison *comparison, const struct gate_options *options);
void comparison_close(struct comparison *comparison);

bool comparison_wants(const struct comparison *comparison, const char *name);

/* It may move the other cases. */
struct gate_case *comparison_add(struct comparison *comparison, const char *name);

/* Says a thing once, however often it is told. */
__attribute__((format(printf, 2, 3))) void comparison_note(struct comparison *comparison,
                                                           const char *format, ...);

/* Keeps a side's first context, and notes how this one differs from those seen before. */
void comparison_add_context(struct comparison *comparison, enum side side, json_t *context);

/* What one side made of a case. The strings may be null. */
struct case_status {
    bool present;
    const char *failed, *skipped; /* why */
    const char *refused;          /* it says itself that it cannot run */
    const json_t *checksum;
    bool moves; /* it times a moving scene, where earlier releases repeated one step */
};

/* Settles a case that cannot be timed on both sides, and notes changed bits. */
void case_classify(struct gate_case *item, const struct case_status statuses[SIDES]);

/* Fails a case for a fault on this side. */
void case_fail(struct gate_case *item, enum side side, const char *why);
void case_skip(struct gate_case *item, const char *why);

/* NEW's is OLD's times the ratio, which the two sides' own medians need not give. */
double case_side_cost(const struct gate_case *item, enum side side);

/* Call this once the cases are classified. */
void comparison_share_risk(struct comparison *comparison);
struct risks comparison_risks(const struct comparison *comparison);

/* The verdict that an interval supports. */
enum gate_verdict verdict_of(struct estimate ratio, double threshold);

/* Gives the case its verdict when no more evidence will come, and explains any doubt. */
void case_settle(struct gate_case *item, double threshold);

/* When no more evidence will come: explains the noisy cases, and puts the worst first. */
void comparison_conclude(struct comparison *comparison);

bool case_fails(const struct gate_case *item, unsigned allowed);

/* A case that OLD failed to run, if there is one and no case has been measured. */
const struct gate_case *comparison_lacks_old(const struct comparison *comparison);

enum gate_result { RESULT_PASSED, RESULT_FAILED, RESULT_NOISY, RESULT_EMPTY };
enum gate_result comparison_result(const struct comparison *comparison);

/* That no case is wrongly called slower; and that one which is slower is not passed. */
#define GATE_CONFIDENCE 0.99

#endif
