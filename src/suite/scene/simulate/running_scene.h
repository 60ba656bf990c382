/* A generated step, such as `pyramid` or `tumbler`, run as a game would run it. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_RUNNING_SCENE_H
#define CAROM_SUITE_SCENE_SIMULATE_RUNNING_SCENE_H

#include "quality.h"
#include "world.h"

/* The set must be a step, and have an outline. Release the world either way. */
bool scene_begin(struct world *world, struct set *set, carom_solver *solver,
                 struct settings settings, struct failure *failure);

/* The set is then the next step's problem: its places, velocities, kicks, contacts and warm start.
 */
bool run_scene(struct set *set, carom_solver *solver, struct settings settings, size_t steps,
               struct failure *failure);

#endif
