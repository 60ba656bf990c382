#include "neighbours.h"

#include <stdlib.h>

enum { MOST_STEPS_AHEAD = 16, FEW_PAIRS_A_BODY = 6 };

bool neighbours_open(struct neighbours *neighbours, const struct set *set, double gap,
                     struct failure *failure)
{
    const size_t room = set->bodies + 1;
    *neighbours = (struct neighbours){.gap = gap,
                                      .period = period_of(&set->box),
                                      .bodies = set->bodies,
                                      .shape_of = shape_of,
                                      .skin_per_radius = 0.5,
                                      .shapes = calloc(room, sizeof(body_shape)),
                                      .listed_shapes = calloc(room, sizeof(body_shape)),
                                      .travels = calloc(room, sizeof(struct point)),
                                      .margins = calloc(room, sizeof(double))};
    return (neighbours->shapes && neighbours->listed_shapes && neighbours->travels &&
            neighbours->margins) ||
           FAIL(failure, "out of memory finding contacts");
}

void neighbours_release(struct neighbours *neighbours)
{
    free(neighbours->list.pairs);
    free(neighbours->shapes);
    free(neighbours->listed_shapes);
    free(neighbours->travels);
    free(neighbours->margins);
    *neighbours = (struct neighbours){.shapes = NULL};
}

void neighbours_follow(struct neighbours *neighbours, const struct set *set, double elapsed)
{
    for (size_t body = 0; body < set->bodies; body++)
        neighbours->shapes[body] = neighbours->shape_of(set, body);
    neighbours->age += elapsed;
}

/* What a shape needs around its listed outline, were its centre on the listed path. */
static inline double needed_margin(const struct neighbours *neighbours, size_t body,
                                   struct motion motion, double dt)
{
    const body_shape *shape = &neighbours->shapes[body];
    const double margin = gap_margin(shape, neighbours->gap) + near_margin(shape);
    if (half_length_of(shape) == 0)
        return margin;
    return margin + turning_margin(shape, &neighbours->listed_shapes[body], motion, dt);
}

static bool is_within_skins(const struct neighbours *neighbours,
                            const struct reals velocity[MOTION_VALUES], double dt)
{
    const double passed = neighbours->age / neighbours->lifetime, share = dt / neighbours->lifetime;
    for (size_t body = 0; body < neighbours->bodies; body++) {
        const struct motion motion = motion_of(velocity, body);
        const struct point travel = neighbours->travels[body];
        const struct point moved =
            minus(neighbours->shapes[body].centre, neighbours->listed_shapes[body].centre);
        const struct point start = minus(moved, times(travel, passed));
        const struct point end =
            plus(start, minus(times(motion.velocity, dt), times(travel, share)));
        const double skin = neighbours->margins[body] - needed_margin(neighbours, body, motion, dt);
        if (!(skin >= 0 && dot(start, start) <= skin * skin && dot(end, end) <= skin * skin))
            return false;
    }
    return true;
}

/* A few times as long as the last list served, unless it would then be large, or reach across many
 * periodic boxes. */
static double next_lifetime(const struct neighbours *neighbours,
                            const struct reals velocity[MOTION_VALUES], double dt)
{
    const double longer = fmin(4 * neighbours->age, MOST_STEPS_AHEAD * dt);
    const double per_unit = boxes_per_unit(&neighbours->period);
    bool small = neighbours->list.count <= FEW_PAIRS_A_BODY * neighbours->bodies;
    for (size_t body = 0; small && per_unit > 0 && body < neighbours->bodies; body++)
        small = norm(motion_of(velocity, body).velocity) * longer * per_unit <= 1;
    return small ? fmax(longer, dt) : dt;
}

bool neighbours_update(struct neighbours *neighbours, const struct reals velocity[MOTION_VALUES],
                       double dt, struct failure *failure)
{
    if (neighbours->age + dt <= neighbours->lifetime && is_within_skins(neighbours, velocity, dt))
        return true;
    neighbours->lifetime = next_lifetime(neighbours, velocity, dt);
    neighbours->age = 0;
    for (size_t body = 0; body < neighbours->bodies; body++) {
        const body_shape *shape = &neighbours->shapes[body];
        const struct motion motion = motion_of(velocity, body);
        const struct point travel = times(motion.velocity, neighbours->lifetime);
        const double rounding = 1e-9 * (taxicab_norm(travel) + half_length_of(shape));
        neighbours->listed_shapes[body] = *shape;
        neighbours->travels[body] = travel;
        neighbours->margins[body] =
            needed_margin(neighbours, body, motion, dt) + rounding +
            (shape->fixed ? 0 : neighbours->skin_per_radius * shape->radius);
    }
    const struct pair_search search = {neighbours->bodies,
                                       neighbours->shapes,
                                       neighbours->margins,
                                       neighbours->travels,
                                       &neighbours->period,
                                       NULL,
                                       NULL};
    return find_near_pairs(&search, &neighbours->list, failure);
}
