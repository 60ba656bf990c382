#include "running_scene.h"

bool scene_begin(struct world *world, struct set *set, carom_solver *solver,
                 struct settings settings, struct failure *failure)
{
    *world = (struct world){.set = NULL};
    if (!procedure_of(set)->moves || set->outline == OUTLINE_NONE)
        return FAIL(failure, "%s: only a step with shapes, such as pyramid or heap, can be run",
                    set->label);
    const struct stepping stepping = {.dt = set_dt(set),
                                      .gravity = gravity_of_step(set),
                                      .soft = true,
                                      .settings = settings,
                                      .rolling_resistance = NAN,
                                      .is_game = true};
    return world_begin(world, set, solver, stepping, failure);
}

bool run_scene(struct set *set, carom_solver *solver, struct settings settings, size_t steps,
               struct failure *failure)
{
    struct world world;
    bool good = scene_begin(&world, set, solver, settings, failure);
    while (good && world.steps < steps)
        good = world_step(&world, failure);
    world_release(&world);
    return good;
}
