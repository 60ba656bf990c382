/* Chipmunk 7. It has no profile, so a constraint that does nothing reads the clock: the engine
 * calls it after the contacts' warm start, and after the contacts in each iteration. */
#include "peer.h"

#include "lib/internal.h"

#include <chipmunk/chipmunk_private.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct world {
    cpConstraint clock; /* first, so that the engine's pointer to it is one to the world */
    uint64_t started_ns, stopped_ns;
    const struct set *set;
    cpSpace *space;
    cpShape *shapes[];
};

static void prepare_nothing(cpConstraint *constraint, cpFloat dt)
{
    (void)constraint;
    (void)dt;
}

static void start_clock(cpConstraint *constraint, cpFloat scale)
{
    (void)scale;
    ((struct world *)constraint)->started_ns = clock_ns();
}

static void stop_clock(cpConstraint *constraint, cpFloat dt)
{
    (void)dt;
    ((struct world *)constraint)->stopped_ns = clock_ns();
}

static cpShape *add_body(cpSpace *space, struct peer_body body, double friction)
{
    cpBody *made = cpSpaceAddBody(space, body.mass > 0 ? cpBodyNew(body.mass, body.inertia)
                                                       : cpBodyNewStatic());
    cpBodySetPosition(made, cpv(body.x, body.y));
    cpBodySetAngle(made, body.angle);
    cpShape *shape =
        body.kind == PEER_SEGMENT
            ? cpSegmentShapeNew(made, cpv(-body.half_length, 0), cpv(body.half_length, 0), 0)
        : body.kind == PEER_DISC ? cpCircleShapeNew(made, body.radius, cpvzero)
                                 : cpBoxShapeNew(made, 2 * body.half_length, 2 * body.radius, 0);
    cpShapeSetFriction(shape, sqrt(friction)); /* it multiplies the two shapes' */
    return cpSpaceAddShape(space, shape);
}

/* A build with assertions announces itself on standard output, which may be carrying JSON. */
static cpSpace *new_space_quietly(void)
{
    fflush(stdout);
    int saved = dup(STDOUT_FILENO), sink = open("/dev/null", O_WRONLY);
    if (saved >= 0 && sink >= 0)
        dup2(sink, STDOUT_FILENO);
    cpSpace *space = cpSpaceNew();
    fflush(stdout);
    if (saved >= 0) {
        dup2(saved, STDOUT_FILENO);
        close(saved);
    }
    if (sink >= 0)
        close(sink);
    return space;
}

static void *create(const struct set *set, int threads)
{
    static const cpConstraintClass clock_class = {prepare_nothing, start_clock, stop_clock, NULL};
    (void)threads;
    struct world *world = calloc(1, sizeof *world + peer_body_count(set) * sizeof(cpShape *));
    if (!world)
        return NULL;
    world->set = set;
    world->space = new_space_quietly();
    /* Its default tree does not balance itself, and takes minutes to fill with bodies in rows. */
    cpSpaceUseSpatialHash(world->space, 4 * peer_body_at(set, peer_body_count(set) - 1).radius,
                          4 * (int)peer_body_count(set));
    for (size_t k = 0; k < peer_body_count(set); k++)
        world->shapes[k] = add_body(world->space, peer_body_at(set, k), peer_friction(set));
    cpConstraintInit(&world->clock, &clock_class, cpSpaceGetStaticBody(world->space),
                     cpShapeGetBody(world->shapes[0]));
    cpSpaceAddConstraint(world->space, &world->clock);
    return world;
}

static double time_sweeps(void *context, int sweeps)
{
    struct world *world = context;
    for (size_t k = 0; k < peer_body_count(world->set); k++) {
        struct peer_body body = peer_body_at(world->set, k);
        cpBody *moving = cpShapeGetBody(world->shapes[k]);
        if (body.mass == 0)
            continue;
        cpBodySetPosition(moving, cpv(body.x, body.y));
        cpBodySetVelocity(moving, cpv(body.vx, body.vy));
        cpBodySetAngularVelocity(moving, body.omega);
    }
    const cpArray *arbiters = world->space->arbiters;
    for (int k = 0; k < arbiters->num; k++) { /* it has no switch for the warm start */
        cpArbiter *arbiter = arbiters->arr[k];
        for (int point = 0; point < arbiter->count; point++)
            arbiter->contacts[point].jnAcc = arbiter->contacts[point].jtAcc = 0;
    }
    cpSpaceSetIterations(world->space, sweeps);
    cpSpaceStep(world->space, PEER_TIME_STEP);
    return (double)(world->stopped_ns - world->started_ns) * 1e-9;
}

static size_t touching(void *context)
{
    return (size_t)((struct world *)context)->space->arbiters->num;
}

static void destroy(void *context)
{
    struct world *world = context;
    cpSpaceFree(world->space);
    for (size_t k = 0; k < peer_body_count(world->set); k++) {
        cpBody *body = cpShapeGetBody(world->shapes[k]);
        cpShapeFree(world->shapes[k]);
        cpBodyFree(body);
    }
    free(world);
}

const struct peer peer_chipmunk = {"chipmunk",  "input",  false,  create,
                                   time_sweeps, touching, destroy};
