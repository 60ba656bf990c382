/* A generated scene is run before it is timed, by us and by each peer, and judged in one way. */
#ifndef CAROM_BENCH_SUBJECTS_SCENE_H
#define CAROM_BENCH_SUBJECTS_SCENE_H

#include "suite/scene/simulate/running_scene.h"

/* After half as many, discs still roll down a heap. */
enum { USUAL_SCENE_STEPS = 240 };

struct scene {
    struct set start;
    size_t steps;           /* 0 if the set is timed as it is */
    struct quality quality; /* ours */
};

/* Whether it is a step among whose shapes Carom can find the contacts. */
static inline bool can_run_as_scene(const struct set *set)
{
    return procedure_of(set)->moves && set->outline != OUTLINE_NONE &&
           !(set->space == SPACE_3D && set->outline == OUTLINE_BOXES);
}

/* Takes the scene's steps, by calls that leave the places and velocities in `now`. The speed is the
 * largest in the last few, which is steadier than one. */
bool scene_judge(const struct scene *scene, bool (*step)(void *engine, size_t steps), void *engine,
                 const struct set *now, struct quality *quality, struct failure *failure);

/* `set` begins as a copy of the start, and ends as the step to time. */
bool scene_run(struct scene *scene, struct set *set, carom_solver *solver, struct settings settings,
               struct failure *failure);

/* Whether each measure is at most 1.2 times the other's, or too small to count. */
bool quality_is_equal(struct quality own, struct quality other);

#endif
