/* Box3D. */
#include <box3d/box3d.h>

#define BOX(name) b3##name
#define BOX_VECTOR b3Vec3
#define BOX_CONSTRAINT_STAGE constraints
#include "box_world.h"

static b3Vec3 vector_of(const double x[3])
{
    return (b3Vec3){(float)x[0], (float)x[1], (float)x[2]};
}

static void set_gravity(b3WorldDef *definition, const carom_plugin_shapes *shapes)
{
    definition->gravity =
        vector_of((double[]){shapes->gravity_x, shapes->gravity_y, shapes->gravity_z});
}

static b3BodyId add_body(const struct world *world, struct peer_body body)
{
    b3BodyDef definition = b3DefaultBodyDef();
    definition.type = body.mass > 0 ? b3_dynamicBody : b3_staticBody;
    definition.position = b3ToPos(vector_of(body.place));
    definition.rotation = (b3Quat){vector_of(body.turn), (float)body.turn[3]};
    const b3BodyId id = b3CreateBody(world->id, &definition);

    b3ShapeDef shape = b3DefaultShapeDef();
    shape.baseMaterial.friction = (float)world->set->shapes->friction;
    shape.baseMaterial.restitution = (float)world->set->shapes->restitution;
    if (body.half_edges[2] > 0) {
        const b3Vec3 half = vector_of(body.half_edges);
        const b3BoxHull box = b3MakeBoxHull(half.x, half.y, half.z);
        b3CreateHullShape(id, &shape, &box.base);
    } else if (body.radius > 0) {
        b3CreateSphereShape(id, &shape, &(b3Sphere){{0, 0, 0}, (float)body.radius});
    }
    const b3Vec3 inertia = vector_of(body.inertia);
    if (body.mass > 0)
        b3Body_SetMassData(
            id, (b3MassData){.mass = (float)body.mass,
                             .inertia = {{inertia.x, 0, 0}, {0, inertia.y, 0}, {0, 0, inertia.z}}});
    return id;
}

static void restore(void *context)
{
    const struct world *world = context;
    for (size_t k = 0; k < world->set->bodies->count; k++) {
        const struct peer_body body = peer_motion_at(world->set, k);
        b3Body_SetLinearVelocity(world->bodies[k], vector_of(body.v));
        b3Body_SetAngularVelocity(world->bodies[k], vector_of(body.omega));
    }
}

static void answer(void *context)
{
    const struct world *world = context;
    for (size_t k = 0; k < world->set->bodies->count; k++) {
        const b3Vec3 v = b3Body_GetLinearVelocity(world->bodies[k]),
                     w = b3Body_GetAngularVelocity(world->bodies[k]);
        const b3Pos at = b3Body_GetPosition(world->bodies[k]);
        const b3Quat q = b3Body_GetRotation(world->bodies[k]);
        peer_put_motion(world->set, k,
                        (struct peer_body){.place = {at.x, at.y, at.z},
                                           .v = {v.x, v.y, v.z},
                                           .turn = {q.v.x, q.v.y, q.v.z, q.s},
                                           .omega = {w.x, w.y, w.z}});
    }
}

/* Its interface says nothing of its build, but these functions do. The first exists only with
 * assertions. */
#pragma weak b3InternalAssert
#pragma weak b3GetWideContactConstraintByteCount
/* NOLINTNEXTLINE(readability-redundant-declaration): its header has this only with assertions */
int b3InternalAssert(const char *, const char *, int);
int b3GetWideContactConstraintByteCount(void);

static struct peer_build build(void)
{
    return describe_build(b3InternalAssert != NULL, b3GetWideContactConstraintByteCount, 424);
}

const struct plugin peer_box3d = {
    ENGINE_API("box3d", CAROM_PLUGIN_3D | CAROM_PLUGIN_NETWORK | CAROM_PLUGIN_STEP,
               CAROM_PLUGIN_THREADED),
    .order = "colour", .build = build};
