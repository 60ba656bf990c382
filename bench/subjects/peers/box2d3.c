/* Box2D 3.1 or later. The build names the stage of its profile. 3.1 has no scheduler. */
#include <box2d/box2d.h>

#define BOX(name) b2##name
#define BOX_VECTOR b2Vec2
#include "box_world.h"

#include <math.h>

static void set_gravity(b2WorldDef *definition, const carom_plugin_shapes *shapes)
{
    definition->gravity = (b2Vec2){(float)shapes->gravity_x, (float)shapes->gravity_y};
}

static b2BodyId add_body(const struct world *world, struct peer_body body)
{
    b2BodyDef definition = b2DefaultBodyDef();
    definition.type = body.mass > 0    ? b2_dynamicBody
                      : body.is_driven ? b2_kinematicBody
                                       : b2_staticBody;
    definition.position.x = (float)body.place[0];
    definition.position.y = (float)body.place[1];
    definition.rotation = (b2Rot){(float)cos(body.angle), (float)sin(body.angle)};
    definition.linearVelocity = (b2Vec2){(float)body.v[0], (float)body.v[1]};
    definition.angularVelocity = (float)body.spin;
    b2BodyId id = b2CreateBody(world->id, &definition);

    b2ShapeDef shape = b2DefaultShapeDef();
    const float half = (float)body.half_edges[0], radius = (float)body.radius;
    shape.material.friction = (float)world->set->shapes->friction;
    shape.material.restitution = (float)world->set->shapes->restitution;
    if (body.half_edges[0] == 0) {
        b2CreateCircleShape(id, &shape, &(b2Circle){{0, 0}, radius});
    } else if (definition.type == b2_staticBody) {
        b2CreateSegmentShape(id, &shape, &(b2Segment){{-half, 0}, {half, 0}});
    } else {
        b2Polygon box = b2MakeBox(half, radius);
        b2CreatePolygonShape(id, &shape, &box);
    }
    if (body.mass > 0)
        b2Body_SetMassData(id, (b2MassData){(float)body.mass, {0, 0}, (float)body.inertia[2]});
    return id;
}

static void restore(void *context)
{
    struct world *world = context;
    for (size_t k = 0; k < world->set->bodies->count; k++) {
        const struct peer_body body = peer_motion_at(world->set, k);
        b2Body_SetLinearVelocity(world->bodies[k], (b2Vec2){(float)body.v[0], (float)body.v[1]});
        b2Body_SetAngularVelocity(world->bodies[k], (float)body.spin);
    }
}

static void answer(void *context)
{
    const struct world *world = context;
    for (size_t k = 0; k < world->set->bodies->count; k++) {
        const b2BodyId id = world->bodies[k];
        const b2Rot rotation = b2Body_GetRotation(id); /* its own angle is approximate */
        const b2Vec2 v = b2Body_GetLinearVelocity(id);
        peer_put_motion(
            world->set, k,
            (struct peer_body){.place = {b2Body_GetPosition(id).x, b2Body_GetPosition(id).y},
                               .angle = atan2((double)rotation.s, (double)rotation.c),
                               .v = {v.x, v.y},
                               .spin = b2Body_GetAngularVelocity(id)});
    }
}

/* Its interface says nothing of its build, but these functions do, under their names in 3.1 and
 * after it. The first two exist only with assertions. */
#pragma weak b2InternalAssertFcn
#pragma weak b2InternalAssert
#pragma weak b2GetContactConstraintSIMDByteCount
#pragma weak b2GetWideContactConstraintByteCount
/* NOLINTBEGIN(readability-redundant-declaration): each version declares only its own */
int b2InternalAssertFcn(const char *, const char *, int);
int b2InternalAssert(const char *, const char *, int);
/* NOLINTEND(readability-redundant-declaration) */
int b2GetContactConstraintSIMDByteCount(void);
int b2GetWideContactConstraintByteCount(void);

static struct peer_build build(void)
{
    return describe_build(b2InternalAssertFcn || b2InternalAssert,
                          b2GetWideContactConstraintByteCount ? b2GetWideContactConstraintByteCount
                                                              : b2GetContactConstraintSIMDByteCount,
                          156);
}

const struct plugin peer_box2d3 = {
    ENGINE_API("box2d3", CAROM_PLUGIN_2D | CAROM_PLUGIN_NETWORK | CAROM_PLUGIN_STEP,
               BOX2D_HAS_SCHEDULER ? CAROM_PLUGIN_THREADED : 0),
    .order = "colour", .build = build};
