#include "neighbours.h"

enum { MOST_STEPS_AHEAD = 16, FEW_PAIRS_A_BODY = 6 };

/* What a shape needs around its listed outline, were its centre on the listed path. */
static inline double needed_margin(const struct neighbours *neighbours, size_t body,
                                   struct movement movement)
{
    const struct shape *shape = &neighbours->shapes[body];
    const double margin = gap_margin(shape, neighbours->gap) + near_margin(shape);
    if (shape->half_length == 0)
        return margin;
    const double turn = fabs(cross_z(shape->axis, neighbours->list.swept[body].shape.axis)) +
                        fabs(movement.of[body].omega.z * movement.dt);
    return margin + shape->half_length * fmin(turn, 1);
}

static bool is_within_skins(const struct neighbours *neighbours, struct movement movement)
{
    const double passed = neighbours->age / neighbours->lifetime,
                 share = movement.dt / neighbours->lifetime;
    for (size_t body = 0; body < neighbours->list.bodies; body++) {
        const struct swept_shape *listed = &neighbours->list.swept[body];
        const struct vector moved = minus(neighbours->shapes[body].centre, listed->shape.centre);
        const struct vector start = minus(moved, times(listed->travel, passed));
        const struct vector end = plus(start, minus(times(movement.of[body].velocity, movement.dt),
                                                    times(listed->travel, share)));
        const double skin = listed->margin - needed_margin(neighbours, body, movement);
        if (!(skin >= 0 && dot(start, start) <= skin * skin && dot(end, end) <= skin * skin))
            return false;
    }
    return true;
}

/* A few times as long as the last list served, unless it would then be large, or reach across many
 * periodic boxes. */
static double next_lifetime(const struct neighbours *neighbours, struct movement movement)
{
    const double longer = fmin(4 * neighbours->age, MOST_STEPS_AHEAD * movement.dt);
    const double per_unit = neighbours->list.period.boxes_per_unit;
    bool small = neighbours->list.count <= FEW_PAIRS_A_BODY * neighbours->list.bodies;
    for (size_t body = 0; small && per_unit > 0 && body < neighbours->list.bodies; body++)
        small = norm(movement.of[body].velocity) * longer * per_unit <= 1;
    return small ? fmax(longer, movement.dt) : movement.dt;
}

bool neighbours_update(struct neighbours *neighbours, struct movement movement,
                       struct failure *failure)
{
    if (neighbours->age + movement.dt <= neighbours->lifetime &&
        is_within_skins(neighbours, movement))
        return true;
    neighbours->lifetime = next_lifetime(neighbours, movement);
    neighbours->age = 0;
    for (size_t body = 0; body < neighbours->list.bodies; body++) {
        const struct shape *shape = &neighbours->shapes[body];
        const struct vector travel = times(movement.of[body].velocity, neighbours->lifetime);
        const double rounding = 1e-9 * (taxicab_norm(travel) + shape->half_length);
        struct swept_shape *listed = &neighbours->list.swept[body];
        *listed = (struct swept_shape){*shape, 0, travel};
        listed->margin = needed_margin(neighbours, body, movement) + rounding +
                         (shape->fixed ? 0 : neighbours->skin_per_radius * shape->radius);
    }
    return find_near_pairs(&neighbours->list, failure);
}
