/* A generated step, such as `pyramid` or `heap`, as a scene that has been running. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_RUNNING_SCENE_H
#define CAROM_SUITE_SCENE_SIMULATE_RUNNING_SCENE_H

#include "suite/solve/solve_set.h"

/* Takes soft steps, finding contacts anew for each. The set is then the next step's problem: its
 * places, velocities, kicks, contacts and warm start. It must be a step, and have an outline. */
bool run_scene(struct set *set, carom_solver *solver, struct settings settings, size_t steps,
               struct failure *failure);

/* How well a scene that should be still has stood, in its own units. */
struct quality {
    double sinking; /* of the top */
    double overlap; /* the deepest */
    double speed;   /* the largest, with spin counted as speed at a body's edge */
};

/* `now` is a copy of `start`, with the places, angles and velocities that any engine has given it.
 * Its contacts are not read. */
bool measure_quality(const struct set *start, const struct set *now, struct quality *quality,
                     struct failure *failure);

#endif
