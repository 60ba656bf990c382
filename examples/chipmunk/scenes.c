#include <chipmunk/chipmunk_private.h> /* first, as Chipmunk asks; for cpArray */

#include "scenes.h"

#include <math.h>

const char *const scene_names[SCENE_KINDS] = {"pyramid", "tumbler", "chain"};

/* ---- Building. Lengths are in boxes' sides until they reach Chipmunk. ---- */

static void add_shape(const struct scene *scene, cpShape *shape)
{
    cpShapeSetFriction(shape, 0.8);
    if (cpBodyGetType(cpShapeGetBody(shape)) == CP_BODY_TYPE_DYNAMIC)
        cpShapeSetDensity(shape, 1 / (scene->unit * scene->unit));
    cpSpaceAddShape(scene->space, shape);
}

static cpBody *add_body(struct scene *scene, cpFloat x, cpFloat y)
{
    cpBody *body = cpSpaceAddBody(scene->space, cpBodyNew(0, 0));
    cpBodySetPosition(body, cpvmult(cpv(x, y), scene->unit));
    scene->bodies++;
    return body;
}

static void add_box(const struct scene *scene, cpBody *body, cpBB box)
{
    const cpFloat u = scene->unit;
    add_shape(scene, cpBoxShapeNew2(body, cpBBNew(u * box.l, u * box.b, u * box.r, u * box.t), 0));
}

static void add_capsule(const struct scene *scene, cpBody *body, cpFloat length, cpFloat radius)
{
    const cpVect end = cpv(scene->unit * (length / 2 - radius), 0);
    add_shape(scene, cpSegmentShapeNew(body, cpvneg(end), end, scene->unit * radius));
}

static void add_polygon(const struct scene *scene, cpBody *body, int corners)
{
    cpVect corner[6];
    for (int k = 0; k < corners; k++)
        corner[k] = cpvmult(cpvforangle(2 * CP_PI * k / corners), scene->unit / 2);
    add_shape(scene, cpPolyShapeNewRaw(body, corners, corner, 0));
}

enum { BOX, PENTAGON, HEXAGON, POLYGON_KINDS, DISC = POLYGON_KINDS, CAPSULE, SHAPE_KINDS };

/* In a grid, but a little out of line so that they tumble. */
static void add_mixed_shapes(struct scene *scene, int count, int kinds, int columns, cpFloat bottom)
{
    for (int k = 0; k < count; k++) {
        const int row = k / columns, kind = (k + row * row) % kinds;
        cpBody *body =
            add_body(scene, 1.1 * (k % columns - (columns - 1) / 2.0) + 0.04 * sin(k * 2.4),
                     bottom + 1.05 * row + 0.5);
        if (kind == BOX)
            add_box(scene, body, cpBBNewForExtents(cpvzero, 0.45, 0.45));
        else if (kind == DISC)
            add_shape(scene, cpCircleShapeNew(body, scene->unit / 2, cpvzero));
        else if (kind == CAPSULE)
            add_capsule(scene, body, 1, 0.3);
        else
            add_polygon(scene, body, kind == PENTAGON ? 5 : 6);
    }
}

/* A floor and two walls, around the square from (-half, bottom) up. */
static void add_bin(const struct scene *scene, cpBody *body, cpFloat half, cpFloat bottom)
{
    const cpFloat top = bottom + 2 * half;
    add_box(scene, body, cpBBNew(-half - 2, bottom - 2, half + 2, bottom));
    add_box(scene, body, cpBBNew(-half - 2, bottom, -half, top));
    add_box(scene, body, cpBBNew(half, bottom, half + 2, top));
}

static void build_pyramid(struct scene *scene, int bodies)
{
    const int base = (int)lround((sqrt(8.0 * bodies + 1) - 1) / 2);
    add_box(scene, cpSpaceGetStaticBody(scene->space), cpBBNew(-9.0 * base, -2, 9.0 * base, 0));
    for (int row = 0; row < base; row++) {
        for (int k = 0; k < base - row; k++) {
            scene->top = add_body(scene, 1.125 * (k - (base - row - 1) / 2.0), row + 0.5);
            add_box(scene, scene->top, cpBBNewForExtents(cpvzero, 0.5, 0.5));
        }
    }
    scene->top_height = cpBodyGetPosition(scene->top).y;
}

static void build_tumbler(struct scene *scene, int bodies)
{
    const int columns = (int)ceil(sqrt(2.0 * bodies));
    const cpFloat half = 0.55 * columns + 0.1;
    cpBody *drum = cpSpaceAddBody(scene->space, cpBodyNewKinematic());
    add_bin(scene, drum, half, -half);
    add_box(scene, drum, cpBBNew(-half - 2, half, half + 2, half + 2));
    cpBodySetAngularVelocity(drum, 1 / sqrt(half)); /* the same flow at every size */
    add_mixed_shapes(scene, bodies, SHAPE_KINDS, columns, -half);
}

static void build_chain(struct scene *scene, int bodies)
{
    const int columns = (int)ceil(sqrt(4.0 * bodies)), pile = bodies - columns;
    const cpFloat height = 1.05 * ceil((double)pile / columns) + 1;
    add_bin(scene, cpSpaceGetStaticBody(scene->space), 0.55 * columns + 0.1, 0);
    add_mixed_shapes(scene, pile, POLYGON_KINDS, columns, 0); /* discs would roll on for long */
    cpBody *previous = NULL;
    for (int k = 0; k < columns; k++) {
        const cpFloat x = k - (columns - 1) / 2.0;
        cpBody *link = add_body(scene, x, height);
        add_capsule(scene, link, 1.4, 0.2);
        if (previous) {
            const cpVect pivot = cpvmult(cpv(x - 0.5, height), scene->unit);
            cpConstraint *joint = cpPivotJointNew(previous, link, pivot);
            cpConstraintSetCollideBodies(cpSpaceAddConstraint(scene->space, joint), cpFalse);
        }
        previous = link;
    }
}

struct scene scene_create(enum scene_kind kind, int bodies, cpFloat unit)
{
    struct scene scene = {.space = cpSpaceNew(),
                          .unit = unit,
                          .quality = {.sinking = kind == PYRAMID ? 0 : NAN,
                                      .jitter = kind == TUMBLER ? NAN : 0,
                                      .joint_gap = NAN}};
    cpSpaceSetGravity(scene.space, cpv(0, -10 * unit));
    cpSpaceSetCollisionSlop(scene.space, unit / 200);
    if (kind == PYRAMID)
        build_pyramid(&scene, bodies);
    else if (kind == TUMBLER)
        build_tumbler(&scene, bodies);
    else
        build_chain(&scene, bodies);
    return scene;
}

/* ---- Measuring ---- */

struct tally {
    double squared_speeds, deepest, depths, joint_gap;
    int bodies, points;
};

static void tally_arbiter(cpBody *body, cpArbiter *arbiter, void *data)
{
    struct tally *tally = data;
    (void)body;
    for (int k = 0; k < cpArbiterGetCount(arbiter); k++) {
        const double depth = -cpArbiterGetDepth(arbiter, k);
        tally->deepest = fmax(tally->deepest, depth);
        tally->depths += depth;
        tally->points++;
    }
}

static void tally_body(cpBody *body, void *data)
{
    struct tally *tally = data;
    tally->squared_speeds += cpvlengthsq(cpBodyGetVelocity(body));
    tally->bodies++;
    cpBodyEachArbiter(body, tally_arbiter, tally);
}

static void tally_joint(cpConstraint *joint, void *data)
{
    struct tally *tally = data;
    const cpVect a = cpBodyLocalToWorld(cpConstraintGetBodyA(joint), cpPivotJointGetAnchorA(joint));
    const cpVect b = cpBodyLocalToWorld(cpConstraintGetBodyB(joint), cpPivotJointGetAnchorB(joint));
    tally->joint_gap = fmax(tally->joint_gap, cpvdist(a, b));
}

void scene_observe(struct scene *scene)
{
    struct quality *quality = &scene->quality;
    struct tally tally = {.joint_gap = NAN};
    const double scale = 1000 / scene->unit, weight = scale / MEASURED_STEPS;
    cpSpaceEachConstraint(scene->space, tally_joint, &tally);
    quality->joint_gap = fmax(quality->joint_gap, scale * tally.joint_gap);
    if (scene->steps++ < SETTLING_STEPS)
        return;
    cpSpaceEachBody(scene->space, tally_body, &tally);
    if (scene->top)
        quality->sinking += weight * (scene->top_height - cpBodyGetPosition(scene->top).y);
    quality->jitter += weight * sqrt(tally.squared_speeds / tally.bodies);
    quality->mean_overlap += weight * tally.depths / fmax(1, tally.points);
    quality->deepest_overlap += weight * tally.deepest;
}

/* ---- Freeing. A space reads its bodies as it ends, so they are listed and freed after it. ---- */

static void list_shape(cpShape *shape, void *shapes)
{
    cpArrayPush(shapes, shape);
}

static void list_joint(cpConstraint *joint, void *joints)
{
    cpArrayPush(joints, joint);
}

static void list_and_wake_body(cpBody *body, void *bodies)
{
    cpBodyActivate(body);
    cpArrayPush(bodies, body);
}

void free_whole_space(cpSpace *space)
{
    cpArray *bodies = cpArrayNew(0), *shapes = cpArrayNew(0), *joints = cpArrayNew(0);
    cpSpaceEachBody(space, list_and_wake_body, bodies);
    cpSpaceEachShape(space, list_shape, shapes);
    cpSpaceEachConstraint(space, list_joint, joints);
    cpSpaceFree(space);
    while (joints->num > 0)
        cpConstraintFree(cpArrayPop(joints));
    while (shapes->num > 0)
        cpShapeFree(cpArrayPop(shapes));
    while (bodies->num > 0)
        cpBodyFree(cpArrayPop(bodies));
    cpArrayFree(joints);
    cpArrayFree(shapes);
    cpArrayFree(bodies);
}
