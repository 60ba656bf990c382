/* Steps a set through time as an engine would: find, plan, solve from a warm start, move. */
#ifndef CAROM_SUITE_SCENE_STEP_H
#define CAROM_SUITE_SCENE_STEP_H

#include "suite/solve/solve_set.h"

struct stepping {
    double dt, gravity, gap; /* gravity acts along -y */
    /* Friction and both restitutions. A set's own stand, and a NaN is otherwise 0. */
    double material[MATERIALS];
    int sweeps;       /* the cap */
    double tolerance; /* 0 for 1e-5 of the step's largest speed */
};

/* Between steps the set is the next step's problem: its contacts, warm start and kicks. */
struct world {
    struct set *set;
    carom_solver *solver;
    struct stepping stepping;
    struct solution solution; /* sized by the set's room */
    struct cached_impulse *cache;
    size_t cache_room;

    size_t steps, unconverged_steps;
    size_t impacts;    /* contacts that took an impulse, having had none in the step before */
    size_t coincident; /* contacts whose normal had to be chosen, over all steps */
    bool kicks_replaced;
    size_t solved_contacts; /* these two are of the latest step */
    carom_outcome outcome;
};

/* The world borrows the set and the solver. Release it either way. */
bool world_begin(struct world *world, struct set *set, carom_solver *solver,
                 struct stepping stepping, struct failure *failure);
bool world_step(struct world *world, struct failure *failure);
void world_release(struct world *world);

struct energy {
    double kinetic, potential;
};

/* A velocity belongs to the middle of its step, so the height is taken there too. The sum is then
 * constant in free flight. */
struct energy world_energy(const struct world *world);

/* Of the bits of every position and velocity. */
uint64_t world_checksum(const struct world *world);

#endif
