/* The rigid scheme: finds the velocities that end a step, and those at which to move through it.
 * docs/scenes.md describes the method. */
#ifndef CAROM_SUITE_SCENE_RIGID_SCHEME_H
#define CAROM_SUITE_SCENE_RIGID_SCHEME_H

#include "stepping.h"
#include "suite/solve/solve_set.h"
#include "tracker.h"

/* It borrows the first four, and owns the rest. */
struct rigid_scheme {
    struct set *set;
    carom_solver *solver;
    struct tracker *tracker;
    const struct stepping *stepping;

    double dt;     /* of the present part of the step */
    bool has_kick; /* the first part has all of it */
    struct contact_list contacts, predicted;
    struct solution solution; /* after a solve, its velocities are those at which to move */
    struct body_impacts *bodies;
    float *unit_inv_mass, *unit_inv_inertia;
};

/* Release it either way. */
bool rigid_open(struct rigid_scheme *scheme, struct failure *failure);
void rigid_release(struct rigid_scheme *scheme);

/* Makes the set the next problem, once it has moved for the scheme's `dt`. */
bool rigid_prepare(struct rigid_scheme *scheme, bool begins_step, struct failure *failure);

/* Leaves the new velocities and impulses in the set, and adds to the outcome. It halves `dt` if too
 * much happens in that time. */
bool rigid_solve(struct rigid_scheme *scheme, struct step_outcome *outcome,
                 struct failure *failure);

#endif
