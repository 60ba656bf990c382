#include "running_scene.h"

#include "step.h"

#include <math.h>

static bool has_outline(const struct set *set, struct failure *failure)
{
    return (set_is_step(set) && set->outline != OUTLINE_NONE) ||
           FAIL(failure, "%s: only a step with shapes, such as pyramid or heap, can be run",
                set->label);
}

bool run_scene(struct set *set, carom_solver *solver, struct settings settings, size_t steps,
               struct failure *failure)
{
    if (!has_outline(set, failure))
        return false;
    const struct stepping stepping = {.dt = set->capture.settings.dt,
                                      .gravity = gravity_of_step(set),
                                      .soft = true,
                                      .settings = settings,
                                      .rolling_resistance = NAN};
    struct world world;
    bool good = world_begin(&world, set, solver, stepping, failure);
    while (good && world.steps < steps)
        good = world_step(&world, failure);
    world_release(&world);
    return good;
}

/* The mean over the top layer: the bodies that began within their own height of the highest. */
static double sinking_of(const struct set *start, const struct set *now)
{
    const double *y = heights_of(start);
    double top = -INFINITY, sum = 0, count = 0;
    for (size_t body = 0; body < start->bodies; body++)
        top = set_is_fixed(start, body) ? top : fmax(top, y[body]);
    for (size_t body = 0; body < start->bodies; body++) {
        if (!set_is_fixed(start, body) && y[body] > top - 2 * start->shape[SHAPE_RADIUS][body]) {
            sum += y[body] - heights_of(now)[body];
            count++;
        }
    }
    return count > 0 ? sum / count : 0;
}

bool measure_quality(const struct set *start, const struct set *now, struct quality *quality,
                     struct failure *failure)
{
    if (!has_outline(start, failure))
        return false;
    quality->sinking = sinking_of(start, now);
    return stepper_for(now)->measure(now, &quality->overlap, &quality->speed, failure);
}
