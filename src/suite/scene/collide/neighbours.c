#include "neighbours.h"

#include <stdlib.h>

enum { MOST_STEPS_AHEAD = 16, FEW_PAIRS_A_BODY = 6 };

bool neighbours_open(struct neighbours *neighbours, const struct set *set, double gap)
{
    const size_t room = set->bodies + 1;
    *neighbours = (struct neighbours){.gap = gap,
                                      .period = period_of(set),
                                      .bodies = set->bodies,
                                      .skin_per_radius = 0.5,
                                      .shapes = calloc(room, sizeof(struct shape)),
                                      .listed_shapes = calloc(room, sizeof(struct shape)),
                                      .travels = calloc(room, sizeof(struct vector)),
                                      .margins = calloc(room, sizeof(double))};
    return neighbours->shapes && neighbours->listed_shapes && neighbours->travels &&
           neighbours->margins;
}

void neighbours_release(struct neighbours *neighbours)
{
    free(neighbours->list.pairs);
    free(neighbours->shapes);
    free(neighbours->listed_shapes);
    free(neighbours->travels);
    free(neighbours->margins);
}

/* What a shape needs around its listed outline, were its centre on the listed path. */
static inline double needed_margin(const struct neighbours *neighbours, size_t body,
                                   struct movement movement)
{
    const struct shape *shape = &neighbours->shapes[body];
    const double margin = gap_margin(shape, neighbours->gap) + near_margin(shape);
    if (shape->half_length == 0)
        return margin;
    const double turn = fabs(cross_z(shape->axis, neighbours->listed_shapes[body].axis)) +
                        fabs(movement.of[body].omega.z * movement.dt);
    return margin + shape->half_length * fmin(turn, 1);
}

static bool is_within_skins(const struct neighbours *neighbours, struct movement movement)
{
    const double passed = neighbours->age / neighbours->lifetime,
                 share = movement.dt / neighbours->lifetime;
    for (size_t body = 0; body < neighbours->bodies; body++) {
        const struct vector travel = neighbours->travels[body];
        const struct vector moved =
            minus(neighbours->shapes[body].centre, neighbours->listed_shapes[body].centre);
        const struct vector start = minus(moved, times(travel, passed));
        const struct vector end = plus(
            start, minus(times(movement.of[body].velocity, movement.dt), times(travel, share)));
        const double skin = neighbours->margins[body] - needed_margin(neighbours, body, movement);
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
    const double per_unit = neighbours->period.boxes_per_unit;
    bool small = neighbours->list.count <= FEW_PAIRS_A_BODY * neighbours->bodies;
    for (size_t body = 0; small && per_unit > 0 && body < neighbours->bodies; body++)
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
    for (size_t body = 0; body < neighbours->bodies; body++) {
        const struct shape *shape = &neighbours->shapes[body];
        const struct vector travel = times(movement.of[body].velocity, neighbours->lifetime);
        const double rounding = 1e-9 * (taxicab_norm(travel) + shape->half_length);
        neighbours->listed_shapes[body] = *shape;
        neighbours->travels[body] = travel;
        neighbours->margins[body] =
            needed_margin(neighbours, body, movement) + rounding +
            (shape->fixed ? 0 : neighbours->skin_per_radius * shape->radius);
    }
    const struct pair_search search = {neighbours->bodies, neighbours->shapes, neighbours->margins,
                                       neighbours->travels, .period = &neighbours->period};
    return find_near_pairs(&search, &neighbours->list, failure);
}
