// Bullet, with its usual solver and friction. A subclass of the solver times its iterations, batch
// by batch. Only the headers that are used are included, for all of them take long to compile.
#include "peer.h"

#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>
#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>
#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>

#include <chrono>
#include <cstdio>
#include <new>

namespace
{

using Clock = std::chrono::steady_clock;

struct TimedSolver : btSequentialImpulseConstraintSolver {
    double seconds = 0;

    btScalar solveGroupCacheFriendlyIterations(btCollisionObject **bodies, int body_count,
                                               btPersistentManifold **manifolds, int manifold_count,
                                               btTypedConstraint **joints, int joint_count,
                                               const btContactSolverInfo &info,
                                               btIDebugDraw *drawer) override
    {
        const auto start = Clock::now();
        const btScalar result =
            btSequentialImpulseConstraintSolver::solveGroupCacheFriendlyIterations(
                bodies, body_count, manifolds, manifold_count, joints, joint_count, info, drawer);
        seconds += std::chrono::duration<double>(Clock::now() - start).count();
        return result;
    }
};

// Its bodies are in the order of the set's rows, and each has a shape of its own.
struct World {
    const carom_plugin_set *set = nullptr;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broad_phase;
    TimedSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broad_phase, &solver, &configuration};
};

btRigidBody *body_at(const World *world, int row)
{
    return btRigidBody::upcast(world->world.getCollisionObjectArray()[row]);
}

btVector3 vector_of(const double x[3])
{
    return {btScalar(x[0]), btScalar(x[1]), btScalar(x[2])};
}

btRigidBody *make_body(const peer_body &body, double friction)
{
    btCollisionShape *shape = nullptr;
    if (body.half_edges[2] > 0)
        shape = new btBoxShape(vector_of(body.half_edges));
    else
        shape = new btSphereShape(btScalar(body.radius));
    btRigidBody::btRigidBodyConstructionInfo info(btScalar(body.mass), nullptr, shape,
                                                  vector_of(body.inertia));
    const btVector3 axis = vector_of(body.turn);
    info.m_startWorldTransform = btTransform(
        btQuaternion(axis.x(), axis.y(), axis.z(), btScalar(body.turn[3])), vector_of(body.place));
    info.m_friction = btSqrt(btScalar(friction)); // a contact has the product of the two
    auto *made = new btRigidBody(info);
    made->setActivationState(DISABLE_DEACTIVATION);
    return made;
}

const char *open_world(const carom_plugin_set *set, void **state)
{
    if (const char *obstacle = peer_obstacle(set, 0.1))
        return obstacle;
    auto *made = new (std::nothrow) World;
    if (!made)
        return "out of memory";
    *state = made;
    made->set = set;
    made->world.setGravity({0, 0, 0});
    // It is not to push out of overlap, which it would do at great speed in so short a step.
    btContactSolverInfo &info = made->world.getSolverInfo();
    info.m_erp = info.m_erp2 = 0;
    info.m_splitImpulse = 0;
    info.m_leastSquaresResidualThreshold = -1; // so that it makes every iteration
    info.m_solverMode &= ~SOLVER_USE_WARMSTARTING;
    for (size_t k = 0; k < set->bodies->count; k++)
        made->world.addRigidBody(make_body(peer_body_at(set, k), set->shapes->friction));
    return nullptr;
}

void restore(void *context)
{
    const auto *world = static_cast<World *>(context);
    for (int k = 0; k < world->world.getNumCollisionObjects(); k++) {
        const peer_body body = peer_motion_at(world->set, size_t(k));
        body_at(world, k)->setLinearVelocity(vector_of(body.v));
        body_at(world, k)->setAngularVelocity(vector_of(body.omega));
    }
}

const char *solve(void *context, int sweeps)
{
    auto *world = static_cast<World *>(context);
    world->solver.seconds = 0;
    world->world.getSolverInfo().m_numIterations = sweeps;
    world->world.stepSimulation(PEER_TIME_STEP, 0);
    return nullptr;
}

double seconds(void *context)
{
    return static_cast<World *>(context)->solver.seconds;
}

void answer(void *context)
{
    const auto *world = static_cast<World *>(context);
    for (int k = 0; k < world->world.getNumCollisionObjects(); k++) {
        peer_body body = {};
        for (int axis = 0; axis < 3; axis++) {
            body.v[axis] = body_at(world, k)->getLinearVelocity()[axis];
            body.omega[axis] = body_at(world, k)->getAngularVelocity()[axis];
        }
        peer_put_motion(world->set, size_t(k), body);
    }
}

size_t touching(void *context)
{
    btCollisionDispatcher &dispatcher = static_cast<World *>(context)->dispatcher;
    size_t count = 0;
    for (int k = 0; k < dispatcher.getNumManifolds(); k++)
        count += dispatcher.getManifoldByIndexInternal(k)->getNumContacts() > 0 ? 1 : 0;
    return count;
}

struct DropEveryPair : btOverlapCallback {
    bool processOverlap(btBroadphasePair & /*pair*/) override
    {
        return true;
    }
};

// The pairs go first, or the world would search all of them for each body that it lets go.
void destroy(void *context)
{
    auto *world = static_cast<World *>(context);
    DropEveryPair drop;
    world->world.getPairCache()->processAllOverlappingPairs(&drop, &world->dispatcher);
    const btCollisionObjectArray bodies = world->world.getCollisionObjectArray();
    delete world;
    for (int k = 0; k < bodies.size(); k++) {
        delete bodies[k]->getCollisionShape();
        delete bodies[k];
    }
}

peer_build build()
{
    peer_build made = {"", BULLET_ASSERTIONS, 1};
    std::snprintf(made.version, sizeof made.version, "%d.%02d", btGetVersion() / 100,
                  btGetVersion() % 100);
    return made;
}

} // namespace

extern "C" const plugin peer_bullet = {
    ENGINE_API("bullet", CAROM_PLUGIN_3D | CAROM_PLUGIN_NETWORK, 0),
    "input",
    nullptr,
    build,
    nullptr,
    {}};
