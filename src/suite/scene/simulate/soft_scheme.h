/* The soft scheme: gives carom_step the contacts that are near or about to close.
 * docs/scenes.md describes the method. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_SOFT_SCHEME_H
#define CAROM_SUITE_SCENE_SIMULATE_SOFT_SCHEME_H

#include "stepping.h"
#include "suite/scene/collide/tracker.h"
#include "suite/solve/solve_set.h"

/* It borrows the first four, and owns the rest. */
struct soft_scheme {
    struct set *set;
    carom_solver *solver;
    struct tracker *tracker;
    const struct stepping *stepping;

    struct contact_list contacts, predicted;
    struct solution solution;
    size_t solution_room;
    struct reals mean_velocity[MOTION_VALUES]; /* over the step, as far as it is known */
};

/* The tracker must be open. Release the scheme either way. */
bool soft_open(struct soft_scheme *scheme, struct failure *failure);
void soft_release(struct soft_scheme *scheme);

/* Makes the set the next step, once it has moved for `elapsed`. */
bool soft_prepare(struct soft_scheme *scheme, double elapsed, struct failure *failure);

/* Leaves the new velocities and warm start in the set, and the movements in the solution. */
bool soft_solve(struct soft_scheme *scheme, struct step_outcome *outcome, struct failure *failure);

#endif
