#include "scene.h"

#include "suite/util/progress.h"

#include <math.h>

enum { STEPS_FOR_JITTER = 8 };

bool scene_judge(const struct scene *scene, bool (*step)(void *engine, size_t steps), void *engine,
                 const struct set *now, struct quality *quality, struct failure *failure)
{
    const size_t last = scene->steps < STEPS_FOR_JITTER ? scene->steps : STEPS_FOR_JITTER;
    double jitter = 0;
    if (scene->steps > last && !step(engine, scene->steps - last))
        return false;
    for (size_t k = 0; k < last; k++) {
        if (!step(engine, 1) || !measure_quality(&scene->start, now, quality, failure))
            return false;
        jitter = fmax(jitter, quality->speed);
    }
    quality->speed = jitter;
    return true;
}

struct own_engine {
    struct set *set;
    carom_solver *solver;
    struct settings settings;
    struct failure *failure;
};

static bool take_own_steps(void *engine, size_t steps)
{
    const struct own_engine *own = engine;
    return run_scene(own->set, own->solver, own->settings, steps, own->failure);
}

bool scene_run(struct scene *scene, struct set *set, carom_solver *solver, struct settings settings,
               struct failure *failure)
{
    struct own_engine own = {set, solver, settings, failure};
    solver_use(solver, (struct variant){.threads = 0}); /* not whichever was named or timed last */
    const bool good =
        scene->steps == 0 ||
        (scene_judge(scene, take_own_steps, &own, set, &scene->quality, failure) &&
         (set->contacts > 0 || FAIL(failure, "%s: after %zu steps there are no contacts to time",
                                    set->label, scene->steps)));
    progress_end();
    return good;
}

static bool is_within(double own, double other)
{
    const double slack = 1.2, nil = 1e-3; /* a millimetre, or that in a second */
    return fabs(own) <= fmax(slack * fabs(other), nil);
}

bool quality_is_equal(struct quality own, struct quality other)
{
    return is_within(own.sinking, other.sinking) && is_within(own.overlap, other.overlap) &&
           is_within(own.speed, other.speed);
}
