/* Small scenes, written out body by body. */
#ifndef CAROM_TESTS_SUITE_SCENE_SCENES_H
#define CAROM_TESTS_SUITE_SCENE_SCENES_H

#include "worlds.h"

#include "suite/set/shape.h"

/* A mass of 0 is fixed. */
struct body {
    double x, y, radius, length, angle, mass, vx, vy, omega;
};

static inline void put_body(struct set *set, struct body body)
{
    const size_t row = set->bodies;
    CHECK(set_reserve_bodies(set, row + 1, COLUMN(SHAPE_COLUMNS_2D) - 1, 0));
    const double shape[] = {body.x, body.y, body.radius, body.length, body.angle};
    const double inv_mass = body.mass > 0 ? 1 / body.mass : 0;
    const double values[] = {
        body.vx, body.vy, body.omega, inv_mass,
        body.mass > 0 ? inv_mass / shape_gyration_squared(body.radius, body.length) : 0};
    for (size_t k = 0; k < COUNT_OF(shape); k++)
        set->shape[k][row] = shape[k];
    for (size_t k = 0; k < COUNT_OF(values); k++)
        set->body[k].singles[row] = (float)values[k];
    set->bodies++;
}

#endif
