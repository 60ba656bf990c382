#include "running_scene.h"

#include "world.h"

#include <math.h>

static bool has_outline(const struct set *set, struct failure *failure)
{
    return (procedure_of(set)->moves && set->outline != OUTLINE_NONE) ||
           FAIL(failure, "%s: only a step with shapes, such as pyramid or heap, can be run",
                set->label);
}

bool run_scene(struct set *set, carom_solver *solver, struct settings settings, size_t steps,
               struct failure *failure)
{
    if (!has_outline(set, failure))
        return false;
    const struct stepping stepping = {.dt = set_dt(set),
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
    const enum shape_column up = place_columns[up_axis(start)];
    const double *y = start->shape[up];
    double top = -INFINITY, sum = 0, count = 0;
    for (size_t body = 0; body < start->bodies; body++)
        top = set_is_fixed(start, body) ? top : fmax(top, y[body]);
    for (size_t body = 0; body < start->bodies; body++) {
        if (!set_is_fixed(start, body) && y[body] > top - 2 * start->shape[SHAPE_RADIUS][body]) {
            sum += y[body] - now->shape[up][body];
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
    *quality = (struct quality){.sinking = sinking_of(start, now)};
    struct set shapes = *now;
    shapes.contacts = 0;
    struct tracker tracker = {.set = NULL};
    bool good = geometry_of(now)->can_move(now, true, failure) &&
                tracker_open(&tracker, &shapes, 0, failure);
    if (good) {
        tracker_follow(&tracker, 0);
        good = tracker_find(&tracker, (struct movement){tracker.motions, 0}, failure);
    }
    for (size_t row = 0; row < tracker.contacts.count; row++)
        quality->overlap = fmax(quality->overlap, -tracker.contacts.rows[row].separation);
    for (size_t body = 0; good && body < now->bodies; body++) {
        const double own = speed_at_edge(&tracker.shapes[body], &tracker.motions[body]);
        good = isfinite(own) || FAIL(failure, "%s: body %zu has no finite speed", now->label, body);
        quality->speed = fmax(quality->speed, own);
    }
    tracker_release(&tracker);
    return good;
}
