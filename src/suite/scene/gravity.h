/* Gravity, as the kicks of a set. */
#ifndef CAROM_SUITE_SCENE_GRAVITY_H
#define CAROM_SUITE_SCENE_GRAVITY_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

/* Its kick over that time replaces all the set's own. `replaced` says whether any of those was
 * more than the same gravity: over the set's own step, if it has one. */
bool kick_with_gravity(struct set *set, double gravity, double dt, bool *replaced,
                       struct failure *failure);

#endif
