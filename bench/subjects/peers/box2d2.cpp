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
    const set *source = nullptr;
    b2World world{b2Vec2(0, 0)};
    std::vector<b2Body *> bodies;
};

b2Body *add_body(b2World &world, const struct peer_body &body, float friction)
{
    b2BodyDef definition;
    definition.type = body.mass > 0 ? b2_dynamicBody : b2_staticBody;
    definition.position.Set(float(body.x), float(body.y));
    definition.angle = float(body.angle);
    b2Body *made = world.CreateBody(&definition);

    const auto half = float(body.half_length), radius = float(body.radius);
    b2EdgeShape segment;
    b2CircleShape disc;
    b2PolygonShape box;
    b2FixtureDef fixture;
    fixture.friction = friction;
    if (body.kind == PEER_SEGMENT) {
        segment.SetTwoSided(b2Vec2(-half, 0), b2Vec2(half, 0));
        fixture.shape = &segment;
    } else if (body.kind == PEER_DISC) {
        disc.m_radius = radius;
        fixture.shape = &disc;
    } else {
        box.SetAsBox(half, radius);
        fixture.shape = &box;
    }
    made->CreateFixture(&fixture);
    const b2MassData mass = {float(body.mass), b2Vec2(0, 0), float(body.inertia)};
    made->SetMassData(&mass);
    return made;
}

void *create(const set *source, int /*threads*/)
try {
    auto made = std::make_unique<World>();
    made->source = source;
    made->world.SetAllowSleeping(false);
    made->world.SetContinuousPhysics(false);
    made->world.SetWarmStarting(false);
    for (size_t k = 0; k < peer_body_count(source); k++)
        made->bodies.push_back(
            add_body(made->world, peer_body_at(source, k), float(peer_friction(source))));
    return made.release();
} catch (const std::bad_alloc &) {
    return nullptr;
}

double time_sweeps(void *context, int sweeps)
{
    auto *world = static_cast<World *>(context);
    for (size_t k = 0; k < world->bodies.size(); k++) {
        const struct peer_body body = peer_body_at(world->source, k);
        world->bodies[k]->SetLinearVelocity(b2Vec2(float(body.vx), float(body.vy)));
        world->bodies[k]->SetAngularVelocity(float(body.omega));
    }
    world->world.Step(PEER_TIME_STEP, sweeps, 0);
    return world->world.GetProfile().solveVelocity * 1e-3;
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

extern "C" const peer peer_box2d2 = {"box2d2",    "input",  false,   0.2,     build,   create,
                                     time_sweeps, touching, destroy, nullptr, nullptr, nullptr};
