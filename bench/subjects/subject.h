/* Anything that can be timed: a variant, the baseline, a peer, or a limit of the machine. */
#ifndef CAROM_BENCH_SUBJECTS_SUBJECT_H
#define CAROM_BENCH_SUBJECTS_SUBJECT_H

#include "scene.h"
#include "stopwatch.h"
#include "suite/verify/verify.h"

enum timed_stage {
    TIMED_PLAN,
    TIMED_LOAD,
    TIMED_SWEEP,
    TIMED_STORE,
    TIMED_SOLVE,
    TIMED_TOTAL,
    TIMED_STEP, /* the total of a set that is a step */
    TIMED_LIMIT,
    TIMED_STAGES
};

#define STAGE_BIT(stage) (1u << (stage))
#define STAGES_OF_A_SOLVE (STAGE_BIT(TIMED_STEP) - 1)

/* The stage by which a set's variants are ranked. */
static inline enum timed_stage ranked_stage(const struct set *set)
{
    return set_is_step(set) ? TIMED_STEP : TIMED_SOLVE;
}

/* For a step, its sub-steps. */
static inline int sweeps_on(const struct set *set, struct settings settings)
{
    return set->pair_step ? 1 : set_is_step(set) ? settings.step.substeps : settings.sweeps;
}

/* What the subjects of one set share. One solver serves all variants, to spare memory. */
struct fixture {
    const struct set *set;
    const struct scene *scene; /* that the set came from, for peers; may be null */
    struct settings settings;
    carom_solver *solver;
    struct solution solution;
    struct verifier verifier;
    carom_outcome by_default; /* of a solve with the default options */
    struct stopwatch watch;
    double waited_seconds; /* summed over threads and timed stretches */
};

enum role { ROLE_VARIANT, ROLE_BASELINE, ROLE_PEER, ROLE_BANDWIDTH, ROLE_ARITHMETIC };

enum readiness {
    SUBJECT_READY,
    SUBJECT_SKIPPED, /* it would not run as named; the failure says why */
    SUBJECT_WRONG,   /* it failed verification */
    SUBJECT_ERROR    /* the run cannot go on */
};

struct subject;

struct subject_ops {
    /* Once: verifies, and builds any state. */
    enum readiness (*prepare)(struct subject *self, struct fixture *fixture,
                              struct failure *failure);
    /* Before its turn in each round. May be null. */
    bool (*activate)(struct subject *self, struct fixture *fixture, struct failure *failure);
    /* Restores the starting state, and times one stage. Negative if that failed. */
    double (*time)(struct subject *self, struct fixture *fixture, enum timed_stage stage);
    /* Frees the state, if there is any. May be null. */
    void (*release)(struct subject *self);
};

struct subject {
    const struct subject_ops *ops;
    enum role role;
    unsigned stages;
    char name[128]; /* "avx2/tiled/threads:2" */
    const char *kernel;
    char schedule[32];       /* for a limit, its size */
    struct variant variant;  /* only the threads, unless it is a variant */
    size_t width;            /* floats in its vectors */
    const void *description; /* what the ops need to know before `prepare` */
    void *state;

    /* Set by `prepare`. */
    double units;           /* contacts, bytes or operations in one iteration */
    uint64_t checksum;      /* of a verified result */
    double solver_bytes;    /* 0 if not known */
    bool is_default;        /* what the library chooses when given no options */
    size_t touching;        /* a peer's own count of pairs */
    struct quality quality; /* a peer's own, in a scene */
};

/* Call it once the variant is set. The kernel's name is borrowed. */
void subject_set_name(struct subject *subject, const char *kernel, const char *schedule);

struct subject variant_subject(const struct set *set, struct variant variant);
struct subject baseline_subject(const struct set *set);

/* Idle OpenMP threads spin for a while, and would do so in another's turn. */
void stop_idle_threads(void);

/* Ready if every check passed, and else wrong. */
enum readiness readiness_from_verdict(const struct verdict *verdict, struct failure *failure);

#endif
