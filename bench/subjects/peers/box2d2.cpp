// Box2D 2.4. Its own profile times the velocity iterations, island by island.
#include "peer.h"

#include <box2d/box2d.h>

#include <cstdio>
#include <memory>
#include <new>
#include <vector>

namespace
{

struct World {
    const carom_plugin_set *set = nullptr;
    b2World world{b2Vec2(0, 0)};
    std::vector<b2Body *> bodies;
};

b2Body *add_body(b2World &world, const struct peer_body &body, float friction)
{
    b2BodyDef definition;
    definition.type = body.mass > 0 ? b2_dynamicBody : b2_staticBody;
    definition.position.Set(float(body.place[0]), float(body.place[1]));
    definition.angle = float(body.angle);
    b2Body *made = world.CreateBody(&definition);

    const auto half = float(body.half_edges[0]), radius = float(body.radius);
    b2EdgeShape segment;
    b2CircleShape disc;
    b2PolygonShape box;
    b2FixtureDef fixture;
    fixture.friction = friction;
    if (body.half_edges[0] == 0) {
        disc.m_radius = radius;
        fixture.shape = &disc;
    } else if (body.mass == 0) {
        segment.SetTwoSided(b2Vec2(-half, 0), b2Vec2(half, 0));
        fixture.shape = &segment;
    } else {
        box.SetAsBox(half, radius);
        fixture.shape = &box;
    }
    made->CreateFixture(&fixture);
    const b2MassData mass = {float(body.mass), b2Vec2(0, 0), float(body.inertia[2])};
    made->SetMassData(&mass);
    return made;
}

const char *open_world(const carom_plugin_set *set, void **state)
try {
    if (const char *obstacle = peer_obstacle(set, 0.2))
        return obstacle;
    auto made = std::make_unique<World>();
    made->set = set;
    made->world.SetAllowSleeping(false);
    made->world.SetContinuousPhysics(false);
    made->world.SetWarmStarting(false);
    for (size_t k = 0; k < set->bodies->count; k++)
        made->bodies.push_back(
            add_body(made->world, peer_body_at(set, k), float(set->shapes->friction)));
    *state = made.release();
    return nullptr;
} catch (const std::bad_alloc &) {
    return "out of memory";
}

void restore(void *context)
{
    auto *world = static_cast<World *>(context);
    for (size_t k = 0; k < world->bodies.size(); k++) {
        const struct peer_body body = peer_motion_at(world->set, k);
        world->bodies[k]->SetLinearVelocity(b2Vec2(float(body.v[0]), float(body.v[1])));
        world->bodies[k]->SetAngularVelocity(float(body.spin));
    }
}

const char *solve(void *context, int sweeps)
{
    static_cast<World *>(context)->world.Step(PEER_TIME_STEP, sweeps, 0);
    return nullptr;
}

double seconds(void *context)
{
    return static_cast<World *>(context)->world.GetProfile().solveVelocity * 1e-3;
}

void answer(void *context)
{
    const auto *world = static_cast<World *>(context);
    for (size_t k = 0; k < world->bodies.size(); k++) {
        struct peer_body body = {};
        body.v[0] = world->bodies[k]->GetLinearVelocity().x;
        body.v[1] = world->bodies[k]->GetLinearVelocity().y;
        body.spin = world->bodies[k]->GetAngularVelocity();
        peer_put_motion(world->set, k, body);
    }
}

size_t touching(void *context)
{
    size_t count = 0;
    for (b2Contact *contact = static_cast<World *>(context)->world.GetContactList(); contact;
         contact = contact->GetNext())
        count += contact->IsTouching() ? 1 : 0;
    return count;
}

void destroy(void *context)
{
    delete static_cast<World *>(context);
}

peer_build build()
{
    peer_build made = {"", BOX2D_ASSERTIONS, 1};
    std::snprintf(made.version, sizeof made.version, "%d.%d.%d", b2_version.major, b2_version.minor,
                  b2_version.revision);
    return made;
}

} // namespace

extern "C" const plugin peer_box2d2 = {
    ENGINE_API("box2d2", CAROM_PLUGIN_2D | CAROM_PLUGIN_NETWORK, 0),
    "input",
    nullptr,
    build,
    nullptr,
    {}};
