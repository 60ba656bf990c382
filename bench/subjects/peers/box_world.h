/* What the adapters of Box2D 3 and Box3D share, for the two name their functions alike. Define:
 *
 *     BOX(name)              the engine's function or type of that name
 *     BOX_VECTOR             its type of vector
 *     BOX_CONSTRAINT_STAGE   the member of its profile that times the whole solver
 *
 * A sub-step has one relax pass, which has friction, so each stands for a sweep. The engine's own
 * profile times them, and its own scheduler runs the threads. */
#ifndef CAROM_BENCH_SUBJECTS_PEERS_BOX_WORLD_H
#define CAROM_BENCH_SUBJECTS_PEERS_BOX_WORLD_H

#include "peer.h"

#include <stdio.h>
#include <stdlib.h>

struct world {
    const carom_plugin_set *set;
    size_t steps;
    BOX(WorldId) id;
    BOX(BodyId) bodies[];
};

/* The adapter defines these. */
static void set_gravity(BOX(WorldDef) * definition, const carom_plugin_shapes *shapes);
static BOX(BodyId) add_body(const struct world *world, struct peer_body body);

static const char *open_world(const carom_plugin_set *set, void **state)
{
    const char *obstacle = peer_obstacle(set, 0.1);
    if (obstacle)
        return obstacle;
    struct world *world = *state =
        malloc(sizeof *world + set->bodies->count * sizeof *world->bodies);
    if (!world)
        return "out of memory";
    BOX(WorldDef) definition = BOX(DefaultWorldDef)();
    set_gravity(&definition, set->shapes);
    definition.enableSleep = false;
    definition.enableContinuous = set->dt > 0;
    definition.workerCount = set->threads;
    world->set = set;
    world->steps = 0;
    world->id = BOX(CreateWorld)(&definition);
    BOX(World_EnableWarmStarting)(world->id, set->dt > 0);
    for (size_t k = 0; k < set->bodies->count; k++)
        world->bodies[k] = add_body(world, peer_body_at(set, k));
    return NULL;
}

static void drive_wall(void *context, size_t row, double vx, double vy)
{
    const BOX(BodyId) wall = ((const struct world *)context)->bodies[row];
    BOX_VECTOR v = {.x = (float)vx, .y = (float)vy};
    BOX(Body_SetLinearVelocity)(wall, v);
}

/* Its workers spin only within a step, and then wait on a semaphore. */
static const char *solve(void *context, int sweeps)
{
    const int substeps = 4; /* as its manual advises */
    struct world *world = context;
    const carom_plugin_set *set = world->set;
    BOX(World_Step)
    (world->id, set->dt > 0 ? (float)set->dt : PEER_TIME_STEP, set->dt > 0 ? substeps : sweeps);
    peer_drive_walls(set, ++world->steps, drive_wall, world);
    return NULL;
}

static double seconds(void *context)
{
    const struct world *world = context;
    const BOX(Profile) profile = BOX(World_GetProfile)(world->id);
    return (world->set->dt > 0 ? profile.BOX_CONSTRAINT_STAGE : profile.relaxImpulses) * 1e-3;
}

static size_t touching(void *context)
{
    const BOX(Counters) counters = BOX(World_GetCounters)(((struct world *)context)->id);
    size_t count = 0;
    for (size_t k = 0; k < sizeof counters.colorCounts / sizeof *counters.colorCounts; k++)
        count += (size_t)counters.colorCounts[k];
    return count;
}

static void destroy(void *context)
{
    BOX(DestroyWorld)(((struct world *)context)->id);
    free(context);
}

/* The lanes follow from the size of its wide constraint, unless a shared library hides that. */
static struct peer_build describe_build(bool assertions, int (*wide_bytes)(void), int lane_bytes)
{
    const BOX(Version) version = BOX(GetVersion)();
    struct peer_build made = {.assertions = assertions};
    if (wide_bytes)
        made.lanes = wide_bytes() > 6 * lane_bytes ? 8 : 4;
    snprintf(made.version, sizeof made.version, "%d.%d.%d", version.major, version.minor,
             version.revision);
    return made;
}

#endif
