/* Small scenes, written out body by body. */
#ifndef CAROM_TESTS_SUITE_SCENE_SCENES_H
#define CAROM_TESTS_SUITE_SCENE_SCENES_H

#include "support.h"

#include "suite/scene/step.h"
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

static inline void begin_on(struct variant variant, struct world *world, struct set *set,
                            struct stepping stepping)
{
    struct failure failure;
    solver_use(shared_solver(), variant);
    EXPECT(world_begin(world, set, shared_solver(), stepping, &failure), "%s", failure.text);
}

static inline void begin_or_fail(struct world *world, struct set *set, struct stepping stepping)
{
    begin_on((struct variant){.threads = 1}, world, set, stepping);
}

static inline void step_or_fail(struct world *world)
{
    struct failure failure;
    EXPECT(world_step(world, &failure), "%s", failure.text);
}

static inline double total_energy(const struct world *world)
{
    const struct energy energy = world_energy(world);
    return energy.kinetic + energy.potential;
}

static inline void end_scene(struct world *world)
{
    set_release(world->set);
    world_release(world);
}

#endif
