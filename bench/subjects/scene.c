#include "scene.h"

#include "suite/scene/simulate/running_scene.h"
#include "suite/util/progress.h"

#include <math.h>

/* The first makes a new layout, which an engine that does not restore would not pay for. */
enum { UNTIMED_STEPS = 2 };

static bool take_steps(struct world *world, size_t end, struct judge *judge,
                       struct recording *recording, struct failure *failure)
{
    while (world->steps < end) {
        progress_show("running", world->steps, judge->steps);
        if (!world_step(world, failure) || !judge_after_step(judge, world->set, failure))
            return false;
        if (recording)
            recording_add(recording, world);
    }
    return true;
}

bool scene_run(struct scene *scene, struct set *set, carom_solver *solver, struct settings settings,
               struct failure *failure)
{
    if (scene->steps == 0)
        return true;
    const size_t timed = timed_steps_of(scene), recorded = timed + UNTIMED_STEPS < scene->steps
                                                               ? timed + UNTIMED_STEPS
                                                               : scene->steps;
    struct judge judge = {.start = &scene->start, .steps = scene->steps};
    struct world world = {.set = NULL};
    solver_use(solver, (struct variant){.threads = 1}); /* not whichever was named or timed last */
    bool good = scene_begin(&world, set, solver, settings, failure) &&
                take_steps(&world, scene->steps - recorded, &judge, NULL, failure);
    /* Every variant is held to the recording's bits, so they must be those of scalar. */
    solver_use(solver, (struct variant){
                           .kernel = kernel_table[0], .schedule = &schedule_colour, .threads = 1});
    good = good && recording_begin(&scene->recording, &world, recorded, timed, failure) &&
           take_steps(&world, scene->steps, &judge, &scene->recording, failure) &&
           (set->contacts > 0 || FAIL(failure, "%s: after %zu steps there are no contacts to time",
                                      set->label, scene->steps));
    scene->quality = judge.quality;
    set->capture = scene->start.capture; /* which the cases are named by */
    world_release(&world);
    progress_end();
    return good;
}

void scene_release(struct scene *scene)
{
    set_release(&scene->start);
    recording_release(&scene->recording);
}

/* A measure that means nothing in the scene is NaN. */
static bool is_within(double own, double other)
{
    const double slack = 1.2, nil = 1e-3; /* a millimetre, or that in a second */
    return isnan(own) || fabs(own) <= fmax(slack * fabs(other), nil);
}

bool quality_is_equal(struct quality own, struct quality other)
{
    return is_within(own.sinking, other.sinking) && is_within(own.overlap, other.overlap) &&
           is_within(own.speed, other.speed) && is_within(own.lean, other.lean);
}
