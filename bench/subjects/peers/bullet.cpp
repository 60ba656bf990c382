// Bullet, with its usual solver and friction. A subclass of the solver times its iterations, batch
// by batch. Only the headers that are used are included, for all of them take long to compile.
#include "peer.h"

#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>
#include <BulletCollision/CollisionDispatch/btDefaultCollisionConfiguration.h>
#include <BulletCollision/CollisionShapes/btBoxShape.h>
#include <BulletCollision/CollisionShapes/btSphereShape.h>
#include <BulletDynamics/ConstraintSolver/btSequentialImpulseConstraintSolver.h>
#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>

#include <cstdio>
#include <ctime>
#include <new>

namespace
{

double now()
{
    timespec time = {};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return double(time.tv_sec) + 1e-9 * double(time.tv_nsec);
}

struct TimedSolver : btSequentialImpulseConstraintSolver {
    double seconds = 0;

    btScalar solveGroupCacheFriendlyIterations(btCollisionObject **bodies, int body_count,
                                               btPersistentManifold **manifolds, int manifold_count,
                                               btTypedConstraint **joints, int joint_count,
                                               const btContactSolverInfo &info,
                                               btIDebugDraw *drawer) override
    {
        const double start = now();
        const btScalar result =
            btSequentialImpulseConstraintSolver::solveGroupCacheFriendlyIterations(
                bodies, body_count, manifolds, manifold_count, joints, joint_count, info, drawer);
        seconds += now() - start;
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

btRigidBody *make_body(const peer_solid &solid, double friction)
{
    btCollisionShape *shape = nullptr;
    if (solid.half_edges[2] > 0)
        shape = new btBoxShape(vector_of(solid.half_edges));
    else
        shape = new btSphereShape(btScalar(solid.radius));
    btRigidBody::btRigidBodyConstructionInfo info(btScalar(solid.mass), nullptr, shape,
                                                  vector_of(solid.inertia));
    const btVector3 axis = vector_of(solid.turn);
    info.m_startWorldTransform =
        btTransform(btQuaternion(axis.x(), axis.y(), axis.z(), btScalar(solid.turn[3])),
                    vector_of(solid.place));
    info.m_friction = btSqrt(btScalar(friction)); // a contact has the product of the two
    auto *body = new btRigidBody(info);
    body->setActivationState(DISABLE_DEACTIVATION);
    return body;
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
        made->world.addRigidBody(make_body(peer_solid_at(set, k), set->shapes->friction));
    return nullptr;
}

void restore(void *context)
{
    const auto *world = static_cast<World *>(context);
    for (int k = 0; k < world->world.getNumCollisionObjects(); k++) {
        const peer_solid solid = peer_motion_at(world->set, size_t(k));
        body_at(world, k)->setLinearVelocity(vector_of(solid.v));
        body_at(world, k)->setAngularVelocity(vector_of(solid.omega));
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
        peer_solid solid = {};
        for (int axis = 0; axis < 3; axis++) {
            solid.v[axis] = body_at(world, k)->getLinearVelocity()[axis];
            solid.omega[axis] = body_at(world, k)->getAngularVelocity()[axis];
        }
        peer_put_motion(world->set, size_t(k), solid);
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
    {sizeof(carom_plugin), CAROM_PLUGIN_VERSION, "bullet", CAROM_PLUGIN_3D | CAROM_PLUGIN_NETWORK,
     0, CAROM_DOUBLE, open_world, restore, solve, answer, destroy, touching, seconds},
    "input",
    nullptr,
    build,
    nullptr};
