#include "spaces.h"

void drop_in(cpSpace *space, cpFloat dt)
{
    EXPECT(carom_space_step(space, dt) == CAROM_OK, "%s", carom_space_error(space, NULL));
}

void run(step_function *step, cpSpace *space, int steps)
{
    for (int k = 0; k < steps; k++)
        step(space, DT);
}

cpSpace *new_space(cpFloat gravity)
{
    cpSpace *space = cpSpaceNew();
    cpSpaceSetGravity(space, cpv(0, -gravity));
    cpSpaceSetCollisionSlop(space, SLOP);
    return space;
}

static cpShape *add_rough(cpSpace *space, cpShape *shape)
{
    cpShapeSetFriction(shape, 1);
    return cpSpaceAddShape(space, shape);
}

cpShape *add_floor(cpSpace *space, cpBody *body)
{
    cpBody *owner = body ? body : cpSpaceGetStaticBody(space);
    return add_rough(space, cpBoxShapeNew2(owner, cpBBNew(-100, -2, 100, 0), 0));
}

static cpBody *add_body(cpSpace *space, cpVect position, cpFloat mass, cpFloat moment)
{
    cpBody *body = cpSpaceAddBody(space, cpBodyNew(mass, moment));
    cpBodySetPosition(body, position);
    return body;
}

cpBody *add_box(cpSpace *space, cpFloat x, cpFloat y, cpFloat mass)
{
    cpBody *body = add_body(space, cpv(x, y), mass, cpMomentForBox(mass, 1, 1));
    add_rough(space, cpBoxShapeNew(body, 1, 1, 0));
    return body;
}

cpBody *add_disc(cpSpace *space, cpFloat x, cpFloat y, cpFloat mass)
{
    cpBody *body = add_body(space, cpv(x, y), mass, cpMomentForCircle(mass, 0, 0.5, cpvzero));
    add_rough(space, cpCircleShapeNew(body, 0.5, cpvzero));
    return body;
}

static void keep_shape(cpBody *body, cpShape *shape, void *kept)
{
    (void)body;
    *(cpShape **)kept = shape;
}

cpShape *shape_of(cpBody *body)
{
    cpShape *shape = NULL;
    cpBodyEachShape(body, keep_shape, &shape);
    return shape;
}

cpBody *add_tower(cpSpace *space, cpFloat x, int boxes)
{
    cpBody *top = NULL;
    for (int k = 0; k < boxes; k++)
        top = add_box(space, x, k + 0.5, 1);
    return top;
}

static void add_impulse(cpBody *body, cpArbiter *arbiter, void *sum)
{
    (void)body;
    *(cpVect *)sum = cpvadd(*(cpVect *)sum, cpArbiterTotalImpulse(arbiter));
}

cpVect contact_impulse(cpBody *body)
{
    cpVect sum = cpvzero;
    cpBodyEachArbiter(body, add_impulse, &sum);
    return sum;
}
