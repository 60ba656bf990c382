/* Box3D. As in Box2D 3, a sub-step has one relax pass, which has friction, so each stands for a
 * sweep. Its own profile times them, and its own scheduler runs the threads. */
#include "peer.h"

#include <box3d/box3d.h>

#include <stdio.h>
#include <stdlib.h>

struct world {
    const carom_plugin_set *set;
    b3WorldId id;
    b3BodyId bodies[];
};

static b3Vec3 vector_of(const double x[3])
{
    return (b3Vec3){(float)x[0], (float)x[1], (float)x[2]};
}

static b3BodyId add_body(const struct world *world, struct peer_solid solid)
{
    b3BodyDef definition = b3DefaultBodyDef();
    definition.type = solid.mass > 0 ? b3_dynamicBody : b3_staticBody;
    definition.position = b3ToPos(vector_of(solid.place));
    definition.rotation = (b3Quat){vector_of(solid.turn), (float)solid.turn[3]};
    const b3BodyId id = b3CreateBody(world->id, &definition);

    b3ShapeDef shape = b3DefaultShapeDef();
    shape.baseMaterial.friction = (float)world->set->shapes->friction;
    shape.baseMaterial.restitution = (float)world->set->shapes->restitution;
    if (solid.half_edges[2] > 0) {
        const b3Vec3 half = vector_of(solid.half_edges);
        const b3BoxHull box = b3MakeBoxHull(half.x, half.y, half.z);
        b3CreateHullShape(id, &shape, &box.base);
    } else if (solid.radius > 0) {
        b3CreateSphereShape(id, &shape, &(b3Sphere){{0, 0, 0}, (float)solid.radius});
    }
    const b3Vec3 inertia = vector_of(solid.inertia);
    if (solid.mass > 0)
        b3Body_SetMassData(
            id, (b3MassData){.mass = (float)solid.mass,
                             .inertia = {{inertia.x, 0, 0}, {0, inertia.y, 0}, {0, 0, inertia.z}}});
    return id;
}

static const char *open_world(const carom_plugin_set *set, void **state)
{
    const char *obstacle = peer_obstacle(set, 0.1);
    if (obstacle)
        return obstacle;
    struct world *world = *state =
        malloc(sizeof *world + set->bodies->count * sizeof *world->bodies);
    if (!world)
        return "out of memory";
    b3WorldDef definition = b3DefaultWorldDef();
    definition.gravity = vector_of(
        (double[]){set->shapes->gravity_x, set->shapes->gravity_y, set->shapes->gravity_z});
    definition.enableSleep = false;
    definition.enableContinuous = set->dt > 0;
    definition.workerCount = (uint32_t)set->threads;
    world->set = set;
    world->id = b3CreateWorld(&definition);
    b3World_EnableWarmStarting(world->id, set->dt > 0);
    for (size_t k = 0; k < set->bodies->count; k++)
        world->bodies[k] = add_body(world, peer_solid_at(set, k));
    return NULL;
}

static void restore(void *context)
{
    const struct world *world = context;
    for (size_t k = 0; k < world->set->bodies->count; k++) {
        const struct peer_solid solid = peer_motion_at(world->set, k);
        b3Body_SetLinearVelocity(world->bodies[k], vector_of(solid.v));
        b3Body_SetAngularVelocity(world->bodies[k], vector_of(solid.omega));
    }
}

static const char *solve(void *context, int sweeps)
{
    const int substeps = 4; /* as its manual advises */
    const struct world *world = context;
    if (world->set->dt > 0)
        b3World_Step(world->id, (float)world->set->dt, substeps);
    else
        b3World_Step(world->id, PEER_TIME_STEP, sweeps);
    return NULL;
}

static double seconds(void *context)
{
    const struct world *world = context;
    const b3Profile profile = b3World_GetProfile(world->id);
    return (world->set->dt > 0 ? profile.constraints : profile.relaxImpulses) * 1e-3;
}

static void answer(void *context)
{
    const struct world *world = context;
    for (size_t k = 0; k < world->set->bodies->count; k++) {
        const b3Vec3 v = b3Body_GetLinearVelocity(world->bodies[k]),
                     w = b3Body_GetAngularVelocity(world->bodies[k]);
        const b3Pos at = b3Body_GetPosition(world->bodies[k]);
        peer_put_motion(world->set, k,
                        (struct peer_solid){.place = {at.x, at.y, at.z},
                                            .v = {v.x, v.y, v.z},
                                            .omega = {w.x, w.y, w.z}});
    }
}

static size_t touching(void *context)
{
    const b3Counters counters = b3World_GetCounters(((struct world *)context)->id);
    size_t count = 0;
    for (size_t colour = 0; colour < B3_GRAPH_COLOR_COUNT; colour++)
        count += (size_t)counters.colorCounts[colour];
    return count;
}

static void destroy(void *context)
{
    b3DestroyWorld(((struct world *)context)->id);
    free(context);
}

/* Its interface says nothing of its build, but these functions do. The first exists only with
 * assertions. A shared library hides the second. */
#pragma weak b3InternalAssert
#pragma weak b3GetWideContactConstraintByteCount
/* NOLINTNEXTLINE(readability-redundant-declaration): its header has this only with assertions */
int b3InternalAssert(const char *, const char *, int);
int b3GetWideContactConstraintByteCount(void);

static struct peer_build build(void)
{
    const int bytes_in_a_lane = 424;
    const int bytes =
        b3GetWideContactConstraintByteCount ? b3GetWideContactConstraintByteCount() : 0;
    const b3Version version = b3GetVersion();
    struct peer_build made = {.assertions = b3InternalAssert != NULL,
                              .lanes = bytes == 0                    ? 0
                                       : bytes > 6 * bytes_in_a_lane ? 8
                                                                     : 4};
    snprintf(made.version, sizeof made.version, "%d.%d.%d", version.major, version.minor,
             version.revision);
    return made;
}

const struct plugin peer_box3d = {
    .api = {.size = sizeof(carom_plugin),
            .version = CAROM_PLUGIN_VERSION,
            .name = "box3d",
            .takes = CAROM_PLUGIN_3D | CAROM_PLUGIN_NETWORK | CAROM_PLUGIN_STEP,
            .traits = CAROM_PLUGIN_THREADED,
            .precision = CAROM_DOUBLE,
            .open = open_world,
            .restore = restore,
            .solve = solve,
            .answer = answer,
            .close = destroy,
            .touching = touching,
            .seconds = seconds},
    .order = "colour",
    .build = build};
