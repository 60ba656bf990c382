/* Soft sub-steps: Erin Catto's "soft step". */
#ifndef CAROM_LIB_METHOD_SOFT_STEP_H
#define CAROM_LIB_METHOD_SOFT_STEP_H

#include "method.h"
#include "step_options.h"

/* It must run in the solver's floating-point mode. */
struct substep substep_of(const struct step_options *options, double dt);

/* It takes as many sub-steps as the outcome has sweeps. */
extern const struct method method_soft_step;

/* For a caller that has work of its own between passes. A step's passes have places from 0, which
 * is the warm start that comes with the load, to that of the bounce. */
enum { PASSES_PER_SUBSTEP = 4 };

static inline int bounce_place(int substeps)
{
    return PASSES_PER_SUBSTEP * substeps;
}

carom_pass pass_at(int place, int substeps);

/* Runs the passes from `begin` to before `end`. The bounce needs state_load_for_bounce. False on an
 * overflow. */
bool soft_step_run(struct state *state, struct dispatcher *dispatcher, int substeps, int begin,
                   int end);

/* Applies the limits that end a step. soft_step_run does so after the bounce. */
void soft_step_end(struct state *state, struct dispatcher *dispatcher);

/* Any but the bounce. */
struct pass pass_of(const struct state *state, carom_pass pass);
const char *pass_name(carom_pass pass);

#endif
