/* The first stage of the rigid scheme: the impulses, and the velocities that they leave. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_RIGID_VELOCITIES_H
#define CAROM_SUITE_SCENE_SIMULATE_RIGID_VELOCITIES_H

#include "rigid_rounds.h"

/* Writes the scheme's contacts into its set, with their material, bias and warm start. */
bool pose_velocities(struct rigid_scheme *scheme, struct failure *failure);

/* Starts from a posed set. Any contacts that are still predicted afterwards found no round. */
bool solve_velocities(struct rigid_scheme *scheme, double tolerance, struct step_outcome *outcome,
                      struct failure *failure);

#endif
