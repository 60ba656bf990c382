/* Anything that can be timed: a variant, the baseline, a plug-in, or a limit of the machine. */
#ifndef CAROM_BENCH_SUBJECTS_SUBJECT_H
#define CAROM_BENCH_SUBJECTS_SUBJECT_H

#include "scene.h"
#include "stopwatch.h"
#include "suite/verify/answer.h"
#include "suite/verify/verify.h"

enum timed_stage {
    TIMED_PLAN,
    TIMED_LOAD,
    TIMED_SWEEP,
    TIMED_STORE,
    TIMED_SOLVE,
    TIMED_TOTAL,
    TIMED_STEP,     /* a step of a moving scene, or else the total of a set that is a step */
    TIMED_CONVERGE, /* the total of a solve that runs to a tolerance */
    TIMED_LIMIT,
    TIMED_STAGES
};

#define STAGE_BIT(stage) (1u << (stage))
#define STAGES_OF_A_SOLVE (STAGE_BIT(TIMED_STEP) - 1)

/* Those that a variant has on this set, with no tolerance. */
unsigned stages_of(const struct set *set);

/* A set in one precision, and how it is to be solved. With a tolerance it has the stage `converge`
 * alone, and without one it has the others. */
struct problem {
    const struct set *set;     /* null for the machine's limits */
    const struct scene *scene; /* that the set came from; null if it does not move */
    struct settings settings;
    struct settings counted_to; /* if this has a tolerance, the sweeps are those that it took */
    double peer_seconds;        /* that a plug-in may take for one solve */
    double time_limit;          /* on any solve to the tolerance, in seconds; 0 for none */
    bool wants_residuals;       /* ours too, to stand beside a plug-in's */
};

/* How far one solve got. */
struct attempt {
    int sweeps;
    carom_verdict verdict;
    double seconds;
    struct answer answer;
    uint64_t checksum;
    bool is_late; /* it ran out of the problem's time limit */
};

/* In one call, the most that any rank sent. */
struct sent {
    double bytes, messages, collectives;
};

/* What the subjects of one problem share. One solver serves all variants, to spare memory. */
struct fixture {
    struct problem problem;
    carom_solver *solver;
    struct solution solution;
    struct verifier verifier;
    carom_outcome by_default; /* of a solve with the default options */
    struct attempt of_scalar; /* to the tolerance; it has no verdict until it is needed */
    struct stopwatch watch;
    double waited_seconds;  /* summed over threads and timed stretches */
    struct sent sent;       /* in the latest stretch on ranks */
    struct attempt judged;  /* the latest variant's answer, at a fixed count of sweeps */
    struct failure trouble; /* why a plug-in or a group of ranks failed while it was timed */
};

/* A peer is any plug-in, built in or from a file. */
enum role { ROLE_VARIANT, ROLE_BASELINE, ROLE_PEER, ROLE_BANDWIDTH, ROLE_ARITHMETIC };

enum readiness {
    SUBJECT_READY,
    SUBJECT_SKIPPED,     /* it would not run as named; the failure says why */
    SUBJECT_WRONG,       /* it failed verification */
    SUBJECT_UNCONVERGED, /* it does not reach the tolerance, and so has no time */
    SUBJECT_ERROR        /* the run cannot go on */
};

struct subject;
struct plugin;

struct subject_ops {
    /* Once: verifies, and builds any state. */
    enum readiness (*prepare)(struct subject *self, struct fixture *fixture,
                              struct failure *failure);
    /* Before its turn in each round. May be null. */
    bool (*activate)(struct subject *self, struct fixture *fixture, struct failure *failure);
    /* Restores the starting state, and times one stage. Negative if that failed. */
    double (*time)(struct subject *self, struct fixture *fixture, enum timed_stage stage);
    /* After a turn for which it was activated. May be null. */
    void (*deactivate)(struct subject *self);
    /* Frees the state, if there is any. May be null. */
    void (*release)(struct subject *self);
};

struct subject {
    const struct subject_ops *ops;
    /* Only in the stage `converge`. Solves with this cap on the sweeps, judges the answer, and sets
     * `reached`. It is ready whatever the verdict. A later call never has a lower cap. */
    enum readiness (*attempt)(struct subject *self, struct fixture *fixture, int cap,
                              struct failure *failure);
    size_t problem;              /* which of those in its rounds */
    const struct method *method; /* null for a limit or a peer */
    const struct plugin *plugin; /* a peer's; else null */
    char name[128];              /* "avx2/tiled/threads:2" */
    const char *kernel;
    char schedule[32];       /* for a limit, its size */
    struct variant variant;  /* only the threads, unless it is a variant */
    size_t width;            /* floats in its vectors */
    const void *description; /* what the ops need to know before `prepare` */
    void *state;
    const char *reason_to_skip; /* if that is known before it is prepared; else null */
    size_t timed_steps;         /* of which the stage `step` gives the mean; 0 if it repeats one */
    int ranks;                  /* 0 without mpiexec */
    bool is_oversubscribed;     /* they outnumber their cores */
    enum precision precision;
    enum role role;
    unsigned stages;

    /* Set by `prepare`. */
    bool is_default;        /* what the library chooses when given no options */
    bool has_residual;      /* in `reached`, even with no tolerance */
    double units;           /* contacts, bytes or operations in one iteration */
    uint64_t checksum;      /* of a verified result */
    struct attempt reached; /* its sweeps are 0 unless it runs to a tolerance */
    double deviation;       /* of a plug-in's step from ours */
    double solver_bytes;    /* on the largest rank; 0 if not known */
    size_t touching;        /* an engine's own count of pairs, or ours in a scene */
    struct quality quality; /* an engine's own, in a scene */
};

/* It then takes untimed steps first, and so needs no warm-up. */
static inline bool times_moving_scene(const struct subject *subject, enum timed_stage stage)
{
    return stage == TIMED_STEP && subject->timed_steps > 0;
}

static inline int subject_sweeps(const struct subject *subject, const struct problem *problem)
{
    return subject->reached.sweeps > 0 ? subject->reached.sweeps : problem->settings.sweeps;
}

/* Whether a solve to the tolerance takes so long that a warm-up would gain nothing. */
static inline bool converges_slowly(const struct subject *subject)
{
    return subject->attempt && subject->reached.seconds > 0.05;
}

/* Call it once the variant is set. The kernel's name is borrowed. */
void subject_set_name(struct subject *subject, const char *kernel, const char *schedule);

struct subject variant_subject(const struct problem *problem, struct variant variant);
struct subject baseline_subject(const struct set *set);

/* The same two, for the stage `converge`. */
struct subject converging_variant(const struct problem *problem, struct variant variant);
struct subject converging_baseline(const struct set *set);

/* Whichever of the two kinds of variant the problem calls for. */
static inline struct subject subject_for(const struct problem *problem, struct variant variant)
{
    return (has_tolerance(problem->settings) ? converging_variant : variant_subject)(problem,
                                                                                     variant);
}

/* A limit of the machine. It streams through `bytes` with the mix of reads and writes that pairs,
 * or a sweep, have. */
struct subject bandwidth_subject(size_t bytes, bool as_pairs, int threads);

/* Another: independent multiplies and adds, never fused, on vectors of `width` floats. */
struct subject arithmetic_subject(size_t width, int threads);

/* The most floats in a vector that this processor has a probe for. */
size_t widest_probe(void);

/* Stands for limits of the machine that are not timed, for this reason. The text is borrowed. */
struct subject skipped_limit(const char *reason);

void subject_release(struct subject *subject);

/* A `prepare` that makes an attempt with the problem's cap. */
enum readiness prepare_to_converge(struct subject *self, struct fixture *fixture,
                                   struct failure *failure);

/* By clock_ns, for a solve that starts now. */
uint64_t deadline_for(const struct problem *problem);

/* An answer that came after the time limit is unfinished, however good. */
void hold_to_time_limit(struct attempt *attempt, const struct problem *problem);

/* A solver that claims to have converged is wrong if its answer does not hold. */
enum readiness readiness_from_attempt(const struct attempt *attempt, struct failure *failure);

/* For a solver that gives no verdict of its own. `otherwise` is for an answer that is finite. */
carom_verdict verdict_on(const struct answer *answer, struct settings settings,
                         carom_verdict otherwise);

/* Fills them with NaN, so that a row which a solver skips cannot pass on an earlier answer. */
void spoil_columns(const struct solution_column *columns, size_t count);

/* Idle OpenMP threads spin for a while, and would do so in another's turn. */
void stop_idle_threads(void);

/* Ready if every check passed, and else wrong. */
enum readiness readiness_from_verdict(const struct verdict *verdict, struct failure *failure);

#endif
