/* The rigid scheme: finds the velocities that end a step, and those at which to move through it.
 * docs/scenes.md describes the method. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_RIGID_SCHEME_H
#define CAROM_SUITE_SCENE_SIMULATE_RIGID_SCHEME_H

#include "rigid_rounds.h"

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
