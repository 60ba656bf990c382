/* The second stage of the rigid scheme. Restitution may leave a contact closing, and a solve may
 * not converge. Then the bodies keep their velocities, but move only as far as they have room to.
 */
#ifndef CAROM_SUITE_SCENE_SIMULATE_RIGID_MOVEMENT_H
#define CAROM_SUITE_SCENE_SIMULATE_RIGID_MOVEMENT_H

#include "rigid_rounds.h"

/* Changes the velocities of the scheme's solution, if need be, and uses up the set's contacts. */
bool limit_movement(struct rigid_scheme *scheme, double tolerance, struct step_outcome *outcome,
                    struct failure *failure);

#endif
