/* Chipmunk 7. It has no profile, so a constraint that does nothing reads the clock: the engine
 * calls it after the contacts' warm start, and after the contacts in each iteration. */
#include "peer.h"

#include "lib/internal.h"
#include "suite/util/random.h"

#include <chipmunk/chipmunk_private.h>
#include <glib.h>

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

struct world {
    cpConstraint clock; /* first, so that the engine's pointer to it is one to the world */
    uint64_t started_ns, stopped_ns;
    const carom_plugin_set *set;
    size_t steps;
    cpSpace *space;
    cpShape *shapes[];
};

static void do_nothing(cpConstraint *constraint, cpFloat dt)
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

/* Nothing is called between collision detection and the contacts' pre-step. So the clock starts
 * just after that, and it is done again, which changes nothing. */
static void start_clock_and_prepare(cpConstraint *constraint, cpFloat dt)
{
    const cpSpace *space = constraint->space;
    const cpFloat bias = 1 - cpfpow(space->collisionBias, dt);
    start_clock(constraint, 0);
    for (int k = 0; k < space->arbiters->num; k++)
        cpArbiterPreStep(space->arbiters->arr[k], dt, space->collisionSlop, bias);
}

static void set_motion(cpBody *made, struct peer_body body)
{
    cpBodySetPosition(made, cpv(body.place[0], body.place[1]));
    cpBodySetVelocity(made, cpv(body.v[0], body.v[1]));
    cpBodySetAngularVelocity(made, body.spin);
}

static cpShape *add_body(const struct world *world, struct peer_body body)
{
    cpBody *made =
        cpSpaceAddBody(world->space, body.mass > 0    ? cpBodyNew(body.mass, body.inertia[2])
                                     : body.is_driven ? cpBodyNewKinematic()
                                                      : cpBodyNewStatic());
    set_motion(made, body);
    cpBodySetAngle(made, body.angle);
    const double half = body.half_edges[0];
    cpShape *shape = half == 0 ? cpCircleShapeNew(made, body.radius, cpvzero)
                     : body.mass == 0 && !body.is_driven
                         ? cpSegmentShapeNew(made, cpv(-half, 0), cpv(half, 0), 0)
                         : cpBoxShapeNew(made, 2 * half, 2 * body.radius, 0);
    /* It multiplies the two shapes' values. */
    cpShapeSetFriction(shape, sqrt(world->set->shapes->friction));
    cpShapeSetElasticity(shape, sqrt(world->set->shapes->restitution));
    return shape;
}

/* A build with assertions announces itself once, on standard output, which may be carrying JSON.
 * Returns whether it did, or -1 if that could not be seen. */
static int catch_announcement(void)
{
    static int announced = -1;
    if (announced >= 0)
        return announced;
    fflush(stdout);
    const int saved = dup(STDOUT_FILENO), sink = memfd_create("announcement", MFD_CLOEXEC);
    if (saved >= 0 && sink >= 0 && dup2(sink, STDOUT_FILENO) >= 0) {
        cpSpaceFree(cpSpaceNew());
        fflush(stdout);
        announced = lseek(sink, 0, SEEK_END) > 0;
        dup2(saved, STDOUT_FILENO);
    }
    if (saved >= 0)
        close(saved);
    if (sink >= 0)
        close(sink);
    return announced;
}

static struct peer_build build(void)
{
    struct peer_build made = {.assertions = catch_announcement(), .lanes = 1};
    snprintf(made.version, sizeof made.version, "%s", cpVersionString);
    return made;
}

/* The side of a cell of the engine's grid, or 0 if no grid suits the set. A cell must hold few of
 * the smallest bodies, the rest must not cover too many cells, and a cell's number is an int. */
static double cell_size(const struct world *world)
{
    const size_t count = world->set->bodies->count;
    double size = INFINITY, covered = 0, farthest = 0;
    for (size_t k = 0; k < count; k++) {
        const struct peer_body body = peer_body_at(world->set, k);
        if (body.mass > 0)
            size = fmin(size, 4 * body.radius);
    }
    for (size_t k = 0; k < count; k++) {
        const cpBB box = cpShapeCacheBB(world->shapes[k]);
        covered += ((box.r - box.l) / size + 1) * ((box.t - box.b) / size + 1);
        farthest = fmax(farthest, fmax(fmax(-box.l, box.r), fmax(-box.b, box.t)));
    }
    return isfinite(size) && covered <= 32 * (double)count && farthest / size < 1e9 ? size : 0;
}

static cpVect no_velocity(void *shape)
{
    (void)shape;
    return cpvzero;
}

/* The grid keeps the contacts near to input order. The tree serves shapes of any size, but does not
 * balance itself, so it is filled in a random order. Nor should it pad a shape for its speed. */
static void add_shapes(struct world *world)
{
    const size_t count = world->set->bodies->count;
    const double size = cell_size(world);
    uint32_t *order = g_new0(uint32_t, count);
    if (size > 0) {
        cpSpaceUseSpatialHash(world->space, size, 4 * (int)count);
    } else {
        cpBBTreeSetVelocityFunc(world->space->dynamicShapes, no_velocity);
        random_order(&(struct random){1}, order, count);
    }
    for (size_t k = 0; k < count; k++)
        cpSpaceAddShape(world->space, world->shapes[size > 0 ? k : order[k]]);
    g_free(order);
}

static const char *open_world(const carom_plugin_set *set, void **state)
{
    static const cpConstraintClass for_sweeps = {do_nothing, start_clock, stop_clock, NULL},
                                   for_steps = {start_clock_and_prepare, do_nothing, stop_clock,
                                                NULL};
    const double slop = 0.005; /* Box2D's, in metres. Its own 0.1 is for pixels. */
    const char *obstacle = peer_obstacle(set, 0);
    if (obstacle)
        return obstacle;
    struct world *world = *state =
        g_malloc0(sizeof *world + set->bodies->count * sizeof(cpShape *));
    catch_announcement();
    world->set = set;
    world->space = cpSpaceNew();
    cpSpaceSetGravity(world->space, cpv(set->shapes->gravity_x, set->shapes->gravity_y));
    if (set->dt > 0)
        cpSpaceSetCollisionSlop(world->space, slop);
    for (size_t k = 0; k < set->bodies->count; k++)
        world->shapes[k] = add_body(world, peer_body_at(set, k));
    add_shapes(world);
    cpConstraintInit(&world->clock, set->dt > 0 ? &for_steps : &for_sweeps,
                     cpSpaceGetStaticBody(world->space), cpShapeGetBody(world->shapes[0]));
    cpSpaceAddConstraint(world->space, &world->clock);
    return NULL;
}

static void restore(void *context)
{
    struct world *world = context;
    for (size_t k = 0; k < world->set->bodies->count; k++)
        set_motion(cpShapeGetBody(world->shapes[k]), peer_motion_at(world->set, k));
    const cpArray *arbiters = world->space->arbiters;
    for (int k = 0; k < arbiters->num; k++) { /* it has no switch for the warm start */
        cpArbiter *arbiter = arbiters->arr[k];
        for (int point = 0; point < arbiter->count; point++)
            arbiter->contacts[point].jnAcc = arbiter->contacts[point].jtAcc = 0;
    }
}

static void drive_wall(void *context, size_t row, double vx, double vy)
{
    cpBodySetVelocity(cpShapeGetBody(((struct world *)context)->shapes[row]), cpv(vx, vy));
}

/* A scene keeps the engine's own count of iterations. */
static const char *solve(void *context, int sweeps)
{
    struct world *world = context;
    if (world->set->dt == 0)
        cpSpaceSetIterations(world->space, sweeps);
    cpSpaceStep(world->space, world->set->dt > 0 ? world->set->dt : PEER_TIME_STEP);
    peer_drive_walls(world->set, ++world->steps, drive_wall, world);
    return NULL;
}

static double seconds(void *context)
{
    const struct world *world = context;
    return (double)(world->stopped_ns - world->started_ns) * 1e-9;
}

static void answer(void *context)
{
    const struct world *world = context;
    for (size_t k = 0; k < world->set->bodies->count; k++) {
        const cpBody *moved = cpShapeGetBody(world->shapes[k]);
        peer_put_motion(world->set, k,
                        (struct peer_body){.place = {moved->p.x, moved->p.y},
                                           .angle = moved->a,
                                           .v = {moved->v.x, moved->v.y},
                                           .spin = moved->w});
    }
}

static size_t touching(void *context)
{
    return (size_t)((struct world *)context)->space->arbiters->num;
}

static void destroy(void *context)
{
    struct world *world = context;
    cpSpaceFree(world->space);
    for (size_t k = 0; k < world->set->bodies->count; k++) {
        cpBody *body = cpShapeGetBody(world->shapes[k]);
        cpShapeFree(world->shapes[k]);
        cpBodyFree(body);
    }
    g_free(world);
}

const struct plugin peer_chipmunk = {
    ENGINE_API("chipmunk", CAROM_PLUGIN_2D | CAROM_PLUGIN_NETWORK | CAROM_PLUGIN_STEP, 0),
    .order = "input", .build = build};
