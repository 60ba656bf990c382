/* Small 3D scenes, written out body by body. */
#ifndef CAROM_TESTS_SUITE_SCENE_SCENES_3D_H
#define CAROM_TESTS_SUITE_SCENE_SCENES_3D_H

#include "worlds.h"

/* A mass of 0 is fixed, and a normal makes it a plane. */
struct ball {
    struct vector at;
    double radius, mass;
    struct vector velocity, omega, normal;
};

static inline void put_ball(struct set *set, struct ball ball)
{
    const size_t row = set->bodies++;
    set->space = SPACE_3D;
    CHECK(set_reserve_bodies(set, row + 1,
                             COLUMNS(SHAPE_X, SHAPE_RADIUS) | COLUMNS(SHAPE_Z, SHAPE_NZ), 0));
    for (size_t k = 0; k < MOST_AXES; k++) {
        set->shape[k < 2 ? SHAPE_X + k : SHAPE_Z][row] = component(ball.at, k);
        set->shape[SHAPE_NX + k][row] = component(ball.normal, k);
        reals_put(set->body[space_3d.velocity[k]], row, component(ball.velocity, k));
        reals_put(set->body[BODY_OMEGA_X + k], row, component(ball.omega, k));
    }
    set->shape[SHAPE_RADIUS][row] = ball.radius;
    if (ball.mass > 0) {
        reals_put(set->body[BODY_INV_MASS], row, 1 / ball.mass);
        reals_put(set->body[BODY_INV_INERTIA], row, 2.5 / (ball.mass * ball.radius * ball.radius));
    }
}

static inline struct vector random_point(struct random *random, double size)
{
    double values[MOST_AXES];
    for (size_t k = 0; k < MOST_AXES; k++)
        values[k] = random_between(random, -size, size);
    return vector_from(values);
}

#endif
