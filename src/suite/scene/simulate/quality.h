/* Judges a scene from the places and velocities that any engine gives it. docs/scenes.md defines
 * the measures. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_QUALITY_H
#define CAROM_SUITE_SCENE_SIMULATE_QUALITY_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

/* In the scene's own units. A measure that means nothing for the scene is NaN. */
struct quality {
    double sinking, overlap;
    double speed; /* the jitter */
    double lean;
    double sleep_step; /* infinity if there is none */
};

/* Of one moment, and so with no sleep. `now` is a copy of `start` that an engine has moved, and its
 * contacts are not read. */
bool measure_quality(const struct set *start, const struct set *now, struct quality *quality,
                     struct failure *failure);

/* Give it the start and the count of steps, and zeros for the rest. */
struct judge {
    const struct set *start;
    size_t steps, taken, still;
    struct quality quality; /* whole after the last step */
};

/* After each step. Only the last few cost much. */
bool judge_after_step(struct judge *judge, const struct set *now, struct failure *failure);

#endif
