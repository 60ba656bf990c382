/* A set as a plug-in is given it, and the calls into that plug-in. */
#ifndef CAROM_BENCH_SUBJECTS_PLUGINS_HANDOVER_H
#define CAROM_BENCH_SUBJECTS_PLUGINS_HANDOVER_H

#include "bench/subjects/recast.h"
#include "bench/subjects/subject.h"
#include "plugin.h"

struct handover {
    const struct plugin *plugin;
    /* Its own copy, in its precision, and its answer. An engine's has only what shapes can carry:
     * no kick, bounce or warm start, and fixed bodies are at rest. */
    struct recast recast;
    double *moved[SHAPE_COLUMNS]; /* where an engine's step left the bodies; else null */
    struct view view;
    carom_plugin_shapes shapes;
    carom_plugin_set given;
    void *state;
    bool is_open;
};

/* The kind of the problem, with its dimension. */
unsigned plugin_kind(const struct problem *problem);

/* Makes `handover` unless it is skipped, and calls nothing. Destroy it either way. */
enum readiness handover_create(struct handover **handover, const struct plugin *plugin,
                               const struct problem *problem, int threads, struct failure *failure);
void handover_destroy(struct handover *handover);

/* The functions from `first` to `last`, by the stages that they stand for. */
struct calls {
    enum timed_stage first, first_timed, last;
    int sweeps;
};

/* It is skipped if `open` gives a reason, and wrong if `solve` does. */
enum readiness handover_call(struct handover *handover, struct calls calls, struct stopwatch *watch,
                             double *seconds, struct failure *failure);

/* Calls `answer`, on columns that hold NaN. It is wrong if any number is then not finite. */
enum readiness handover_answer(struct handover *handover, struct stopwatch *watch,
                               struct failure *failure);

size_t handover_touching(const struct handover *handover);

#endif
