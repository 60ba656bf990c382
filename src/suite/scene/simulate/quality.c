#include "quality.h"

#include "suite/scene/collide/boxes.h"
#include "suite/scene/collide/tracker.h"

enum { STEPS_MEASURED = 8 }; /* which is steadier than one */

/* Box2D's rule, in metres and seconds. */
static const double sleep_speed = 0.05, time_to_sleep = 0.5;

/* Some fixed body keeps it moving. */
static bool is_driven(const struct set *set)
{
    for (size_t body = 0; body < set->bodies; body++) {
        if (!set_is_fixed(set, body))
            continue;
        const struct motion motion = motion_of(set, body);
        if (taxicab_norm(motion.velocity) + taxicab_norm(motion.omega) > 0)
            return true;
    }
    return false;
}

/* The top layer is the bodies that began within their own height of the highest. */
static void measure_top(const struct set *start, const struct set *now, struct quality *quality)
{
    const size_t up = up_axis(start);
    const double *y = start->shape[place_columns[up]];
    double top = -INFINITY, fall = 0, squares = 0, count = 0;
    for (size_t body = 0; body < start->bodies; body++)
        top = set_is_fixed(start, body) ? top : fmax(top, y[body]);
    for (size_t body = 0; body < start->bodies; body++) {
        const double height = 2 * set_shape_value(start, SHAPE_RADIUS, body) +
                              set_shape_value(start, SHAPE_HEIGHT, body);
        if (!set_is_fixed(start, body) && y[body] > top - height) {
            const struct vector move = minus(centre_of(now, body), centre_of(start, body)),
                                aside = plus_times(move, -component(move, up), unit_along(up));
            fall -= component(move, up);
            squares += dot(aside, aside);
            count++;
        }
    }
    quality->sinking = fall / fmax(count, 1);
    quality->lean = start->outline == OUTLINE_BOXES ? sqrt(squares / fmax(count, 1)) : NAN;
}

static bool measure_speed(const struct set *now, double *speed, struct failure *failure)
{
    *speed = 0;
    for (size_t body = 0; body < now->bodies; body++) {
        const struct shape shape = shape_around(now, body);
        const struct motion motion = motion_of(now, body);
        const double own = speed_at_edge(&shape, &motion);
        if (!isfinite(own))
            return FAIL(failure, "%s: body %zu has no finite speed", now->label, body);
        *speed = own > *speed ? own : *speed;
    }
    return true;
}

/* Among bodies that keep falling on each other, the deepest overlap is a matter of luck. */
static bool measure_overlap(const struct set *now, bool typical, double *overlap,
                            struct failure *failure)
{
    struct set shapes = *now;
    shapes.contacts = 0;
    struct tracker tracker = {.set = NULL};
    bool good = geometry_of(now)->can_move(now, true, failure) &&
                tracker_open(&tracker, &shapes, 0, failure);
    if (good) {
        tracker_follow(&tracker, 0);
        good = tracker_find(&tracker, (struct movement){tracker.motions, 0}, failure);
    }
    double deepest = 0, squares = 0, count = 0;
    for (size_t row = 0; row < tracker.contacts.count; row++) {
        const double depth = fmax(-tracker.contacts.rows[row].separation, 0);
        deepest = fmax(deepest, depth);
        squares += depth * depth;
        count += depth > 0;
    }
    *overlap = typical ? sqrt(squares / fmax(count, 1)) : deepest;
    tracker_release(&tracker);
    return good;
}

bool measure_quality(const struct set *start, const struct set *now, struct quality *quality,
                     struct failure *failure)
{
    const bool driven = is_driven(start);
    *quality = (struct quality){NAN, NAN, NAN, NAN, NAN};
    if (!measure_speed(now, &quality->speed, failure))
        return false;
    if (driven)
        quality->speed = NAN;
    else
        measure_top(start, now, quality);
    return measure_overlap(now, driven, &quality->overlap, failure);
}

bool judge_after_step(struct judge *judge, const struct set *now, struct failure *failure)
{
    struct quality *quality = &judge->quality;
    if (judge->taken++ == 0)
        quality->sleep_step = is_driven(judge->start) ? NAN : INFINITY;
    if (isinf(quality->sleep_step)) {
        double speed;
        if (!measure_speed(now, &speed, failure))
            return false;
        judge->still = speed <= sleep_speed ? judge->still + 1 : 0;
        if ((double)judge->still * set_dt(judge->start) >= time_to_sleep)
            quality->sleep_step = (double)judge->taken;
    }
    if (judge->taken + STEPS_MEASURED <= judge->steps)
        return true;
    struct quality latest;
    if (!measure_quality(judge->start, now, &latest, failure))
        return false;
    const double share =
        1.0 / (double)(judge->steps < STEPS_MEASURED ? judge->steps : STEPS_MEASURED);
    latest.overlap = quality->overlap + share * latest.overlap;
    latest.speed = latest.speed < quality->speed ? quality->speed : latest.speed;
    latest.sleep_step = quality->sleep_step;
    *quality = latest;
    return true;
}
