/* Steps a scene of either space, and fails the test if that goes wrong. */
#ifndef CAROM_TESTS_SUITE_SCENE_WORLDS_H
#define CAROM_TESTS_SUITE_SCENE_WORLDS_H

#include "support.h"

#include "suite/scene/simulate/world.h"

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

static inline void run_for(struct world *world, struct set *set, struct stepping stepping,
                           size_t steps)
{
    begin_or_fail(world, set, stepping);
    while (world->steps < steps)
        step_or_fail(world);
}

static inline double any_scale(struct random *random, double least, double most)
{
    return least * pow(most / least, random_between(random, 0, 1));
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
