#include "running_scene.h"

#include "boxes.h"
#include "step.h"

#include <stdlib.h>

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
    const double *y = start->shape[SHAPE_Y];
    double top = -INFINITY, sum = 0, count = 0;
    for (size_t body = 0; body < start->bodies; body++)
        top = set_is_fixed(start, body) ? top : fmax(top, y[body]);
    for (size_t body = 0; body < start->bodies; body++) {
        if (!set_is_fixed(start, body) && y[body] > top - 2 * start->shape[SHAPE_RADIUS][body]) {
            sum += y[body] - now->shape[SHAPE_Y][body];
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
    const bool boxes = now->outline == OUTLINE_BOXES;
    struct set shapes = *now;
    shapes.contacts = 0;
    const struct movement instant = {shapes.body, 0};
    struct tracker tracker = {.supports = NULL};
    struct contact_list contacts = {.rows = NULL};
    bool good = tracker_open(&tracker, &shapes, 0, failure);
    good = good &&
           (boxes ? find_box_contacts(&tracker.neighbours, &shapes, 0, instant, &contacts, failure)
                  : find_present_contacts(&tracker, &shapes, 0, 0, &contacts, failure));

    *quality = (struct quality){.sinking = sinking_of(start, now)};
    for (size_t row = 0; row < contacts.count; row++)
        quality->overlap = fmax(quality->overlap, -contacts.rows[row].separation);
    for (size_t body = 0; good && body < now->bodies; body++) {
        const struct capsule *shape = &tracker.neighbours.shapes[body];
        const struct motion motion = motion_of(now->body, body);
        const double speed =
            norm(motion.velocity) + fabs(motion.omega) * (shape->half_length + shape->radius);
        good =
            isfinite(speed) || FAIL(failure, "%s: body %zu has no finite speed", now->label, body);
        quality->speed = fmax(quality->speed, speed);
    }
    free(contacts.rows);
    tracker_release(&tracker);
    return good;
}
