/* A method decides which passes run on a loaded state, and when to stop. */
#ifndef CAROM_LIB_METHOD_METHOD_H
#define CAROM_LIB_METHOD_METHOD_H

#include "lib/state/state.h"

struct method_options {
    int sweeps, check_every;
    double tolerance, relative_tolerance;
    bool measures_residual;
    void (*watcher)(size_t sweeps, size_t cap); /* may be null */
};

/* Sets the outcome's sweeps, residual and convergence. False if a value overflows. */
typedef bool method_run(struct state *state, struct dispatcher *dispatcher,
                        const struct method_options *options, carom_outcome *outcome);

struct method {
    const char *name;
    method_run *run;
};

/* Runs no pass, and measures the residual if the options call for it. */
method_run measure_residual;

#endif
