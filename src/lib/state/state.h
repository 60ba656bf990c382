/* A problem in the solver's own memory, on which a method runs passes.
 *
 * The steps: make the plan, state_reserve, plan_place; then for each solve state_load, any number
 * of state_run, and state_store. Those that take a dispatcher run on its leader. */
#ifndef CAROM_LIB_STATE_STATE_H
#define CAROM_LIB_STATE_STATE_H

#include "lib/select/variant.h"

struct state {
    struct variant variant;
    enum model model;
    enum form form; /* of the plan's contacts: manifolds, if it joined any rows */
    int64_t world;  /* the caller's index for it, as planned */
    struct plan plan;

    struct network network;
    struct schedule_context schedule_context;
    struct pool pool;
    bool prepared; /* the first pass after a load works out the contacts' constants */
    bool bounces;  /* the contacts were loaded with a restitution */
};

static inline const struct model_loops *model_loops(const struct state *state)
{
    return state->variant.kernel->models[state->model];
}

static inline const struct contact_loops *contact_loops(const struct state *state)
{
    return &model_loops(state)->forms[state->form];
}

/* Makes room for a plan that is laid out. False if out of memory, and the pool says for what. */
bool state_reserve(struct state *state, const struct topology *topology);

/* A page goes to the memory node of the thread that first writes to it. */
void state_touch_memory(struct dispatcher *dispatcher, void *state);

void state_release(struct state *state);

struct pass {
    enum update contacts;
    enum body_update bodies; /* comes first */
};

enum { MOST_PASSES = 64 };

/* Runs up to MOST_PASSES, after the warm start if that is still due. A schedule may overlap them,
 * so give it as many as are known. False if a contact's constants overflow. */
bool state_run(struct state *state, struct dispatcher *dispatcher, const struct pass *passes,
               int count);

real state_residual(struct state *state, struct dispatcher *dispatcher);

/* Of the velocities in one of the network's arrays of bodies. */
double state_energy(const struct state *state, const real *velocities);

/* Along an axis that cannot move, a body has no energy that a solve could change. */
static inline double kinetic_energy(double vx, double vy, double w, double m, double i)
{
    return (m > 0 ? (vx * vx + vy * vy) / (2 * m) : 0) + (i > 0 ? w * w / (2 * i) : 0);
}

#endif
