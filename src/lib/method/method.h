/* A method decides which passes run on a loaded state, and when to stop. */
#ifndef CAROM_LIB_METHOD_METHOD_H
#define CAROM_LIB_METHOD_METHOD_H

#include "stop_test.h"
#include "system.h"

struct method_options {
    int sweeps, check_every;
    double tolerance, relative_tolerance;
    bool measures_residual, measures_scale;
    stop_test *is_due; /* may be null, but then on all ranks */
    void *due_context;
};

static inline bool aims_at_tolerance(const struct method_options *options)
{
    return options->tolerance > 0 || options->relative_tolerance > 0;
}

static inline bool needs_scale(const struct method_options *options)
{
    return options->measures_scale || options->relative_tolerance > 0;
}

/* One solve's sweeps. */
struct iteration {
    struct state *state;
    struct dispatcher *dispatcher;
    struct method_options *options;
    carom_outcome *outcome; /* which has the residual's scale, if that is needed */
    const struct system *system;
    struct transfer *transfer;
    real *earlier_velocities; /* if the method keeps any, they must follow a correction of drift */
};

struct method {
    const char *name;
    /* Sets the outcome's sweeps, residual and verdict. False if a value overflows. */
    bool (*run)(const struct iteration *iteration);
    /* The rest may be null. This makes room in the state's history, so that a run allocates
     * nothing. */
    bool (*reserve)(struct state *state, const struct method_options *options);
    /* Follows a load, and comes before the warm start. */
    void (*begin)(struct state *state, struct dispatcher *dispatcher);
};

static inline int least_of(int a, int b)
{
    return a < b ? a : b;
}

/* Call it after some sweeps. If the solve is due to stop on any rank, it lowers the cap to their
 * count. */
static inline void heed_deadline(const struct iteration *iteration)
{
    struct method_options *options = iteration->options;
    const carom_outcome *outcome = iteration->outcome;
    if (options->is_due &&
        on_any_rank(iteration->state->ranks,
                    options->is_due(options->due_context, (size_t)outcome->sweeps,
                                    (size_t)options->sweeps, outcome->residual)))
        options->sweeps = outcome->sweeps;
}

#endif
