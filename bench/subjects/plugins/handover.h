/* A set as a plug-in is given it, and the calls into that plug-in. */
#ifndef CAROM_BENCH_SUBJECTS_PLUGINS_HANDOVER_H
#define CAROM_BENCH_SUBJECTS_PLUGINS_HANDOVER_H

#include "bench/subjects/recast.h"
#include "bench/subjects/subject.h"
#include "plugin.h"

struct handover {
    carom_plugin_set given; /* first, so that a peer which is built in can reach the rest */
    const struct plugin *plugin;
    struct fixture *fixture; /* for its stopwatch and its solver */
    struct settings settings;
    /* Its own copy, in its precision, and its answer. An engine's has only what shapes can carry:
     * no kick, bounce or warm start, and outside a step fixed bodies are at rest. */
    struct recast recast;
    struct scales scales;
    uint64_t checksum;            /* of that copy */
    double *moved[SHAPE_COLUMNS]; /* where an engine's step left the bodies; else null */
    struct view view;
    carom_plugin_shapes shapes;
    void *state;
    bool is_open;
    double seconds; /* of the latest calls */

    /* A function that takes a handover and returns false says why here. It is SUBJECT_ERROR, as
     * when memory runs out, unless the plug-in was refused. */
    enum readiness refusal;
    struct failure why;
};

#define REFUSE(handover, readiness, ...)                                                           \
    ((handover)->refusal = (readiness), FAIL(&(handover)->why, __VA_ARGS__))

/* The kind of the problem, with its dimension. */
unsigned plugin_kind(const struct problem *problem);

/* Whether only an engine with the trait CAROM_PLUGIN_ANY_SCENE can run the scene. */
bool needs_any_scene(const struct set *start);

/* Makes a handover for the subject's plug-in, and calls `open` and `restore`. Destroy it either
 * way. */
bool handover_open(struct handover **made, const struct subject *subject, struct fixture *fixture,
                   const struct problem *problem);
void handover_destroy(struct handover *handover);

/* The functions from `first` to `last`, by the stages that they stand for. */
struct call_range {
    enum timed_stage first, first_timed, last;
};

#define OPEN_AFRESH ((struct call_range){TIMED_PLAN, TIMED_PLAN, TIMED_LOAD})
#define SOLVE_ON ((struct call_range){TIMED_SWEEP, TIMED_SWEEP, TIMED_SWEEP})
#define SOLVE_AFRESH ((struct call_range){TIMED_LOAD, TIMED_SWEEP, TIMED_SWEEP})

/* It is skipped if `open` gives a reason, and wrong if `solve` does. */
bool handover_call(struct handover *handover, struct call_range calls, int sweeps);

/* Calls `answer`, on columns that hold NaN. It is wrong if any number is then not finite, or if it
 * has written to its input. */
bool handover_answer(struct handover *handover);

size_t handover_touching(const struct handover *handover);

#endif
