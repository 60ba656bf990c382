/* A generated scene is run from its start, by us and by each peer. All are timed on its last steps,
 * and judged in one way. */
#ifndef CAROM_BENCH_SUBJECTS_SCENE_H
#define CAROM_BENCH_SUBJECTS_SCENE_H

#include "replay.h"
#include "suite/scene/simulate/quality.h"
#include "suite/solve/solve_set.h"

/* After half as many, discs still roll down a heap. */
enum { USUAL_SCENE_STEPS = 240 };

struct scene {
    struct set start;
    size_t steps;           /* 0 if the set is timed as it is */
    struct quality quality; /* ours */
    struct recording recording;
};

/* Whether it is a step among whose shapes Carom can find the contacts. */
static inline bool can_run_as_scene(const struct set *set)
{
    return procedure_of(set)->moves && set->outline != OUTLINE_NONE;
}

/* The last quarter, or as many as are worth their memory. A null scene has none. */
static inline size_t timed_steps_of(const struct scene *scene)
{
    const size_t quarter = scene ? (scene->steps + 3) / 4 : 0;
    return quarter < USUAL_SCENE_STEPS ? quarter : USUAL_SCENE_STEPS;
}

/* `set` begins as a copy of the start, and ends as the problem of the step after the last. */
bool scene_run(struct scene *scene, struct set *set, carom_solver *solver, struct settings settings,
               struct failure *failure);
void scene_release(struct scene *scene);

/* Whether each measure is at most 1.2 times the other's, or too small to count. */
bool quality_is_equal(struct quality own, struct quality other);

#endif
