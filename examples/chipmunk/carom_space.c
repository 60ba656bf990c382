/* Chipmunk moves the bodies, finds the contacts, calls the handlers and puts bodies to sleep. Carom
 * then steps the contacts, and calls back for Chipmunk's joints in each sub-step.
 * SPDX-License-Identifier: MIT */
#include <chipmunk/chipmunk_private.h> /* first, as Chipmunk asks */

#include "carom_space.h"

#include "carom_space/attachment.h"
#include "carom_space/contacts.h"
#include "carom_space/joints.h"

#include <float.h>
#include <math.h>

struct stepper {
    struct attachment attachment;
    struct mirror mirror;
    struct joints joints;
    cpTimestamp next_stamp; /* the step that the solver's state is ready for, or 0 */
    const char *message;
};

static void release_stepper(struct attachment *attachment)
{
    struct stepper *stepper = (struct stepper *)attachment;
    carom_destroy(stepper->mirror.solver);
    free(stepper->mirror.bodies.entries);
    free(stepper->mirror.arbiters.entries);
    free(stepper->joints.joint);
}

static struct stepper *stepper_of(cpSpace *space)
{
    if (space->staticShapes->klass == &attachment_class)
        return (struct stepper *)space->staticShapes;
    struct stepper *stepper = cpcalloc(1, sizeof *stepper);
    if (!stepper || carom_create(&stepper->mirror.solver) != CAROM_OK) {
        cpfree(stepper);
        return NULL;
    }
    stepper->message = "";
    attach(space, &stepper->attachment, release_stepper);
    return stepper;
}

/* ---- Errors ---- */

static const char no_memory[] = "out of memory for the space's solver or its contacts";

static carom_status fail(struct stepper *stepper, carom_status status, const char *message)
{
    stepper->message = message;
    return status;
}

static cpBody *body_at_fault(const struct mirror *mirror)
{
    const carom_error *error = carom_last_error(mirror->solver);
    const struct roster *bodies = &mirror->bodies;
    for (size_t k = 0; strcmp(error->table, "bodies") == 0 && k < bodies->count; k++)
        if (CAROM_ROW_OF(bodies->entries[k].handle) == error->row)
            return bodies->entries[k].object;
    return NULL;
}

static cpBody *find_bad_body(const cpArray *bodies)
{
    for (int k = 0; k < bodies->num; k++) {
        cpBody *b = bodies->arr[k];
        const cpVect sum = cpvadd(b->p, cpvadd(b->v, b->f));
        if (!(fabs(sum.x + sum.y + b->a + b->w + b->t + b->m_inv + b->i_inv) <= FLT_MAX))
            return b;
    }
    return NULL;
}

/* Chipmunk aborts at a NaN, or spreads it through its index, before Carom could see it. So a bad
 * body or time step is shown to Carom alone, for its message. */
static carom_status check_input(struct stepper *stepper, const cpSpace *space, cpFloat dt)
{
    struct mirror *mirror = &stepper->mirror;
    cpBody *body = mirror->culprit = find_bad_body(space->dynamicBodies);
    if (!body && dt > 0 && isfinite(dt))
        return CAROM_OK;
    if (!stepper->next_stamp)
        CALL(mirror, body, carom_reset, 2);
    if (body) {
        const carom_body *shown = describe_body(mirror, body, body->v, body->w, body->f, body->t);
        carom_handle handle = 0;
        CALL(mirror, body, carom_add_body, shown, &handle);
        CALL(mirror, body, carom_remove, handle);
    } else {
        CALL(mirror, NULL, carom_advance, dt, NULL, NULL);
    }
    if (mirror->status)
        return fail(stepper, mirror->status, carom_last_error(mirror->solver)->message);
    return fail(stepper, CAROM_BAD_VALUE,
                "a body's position or angle is not finite in single precision");
}

/* ---- The step ---- */

/* Chipmunk's defaults give 8 sub-steps, 60 Hz and a damping ratio of 10. The push speed is 600
 * slops a second, or that of 0.3 s of falling: in metres, with a slop of 5 mm, Carom's own default.
 */
static void follow_space(struct mirror *mirror, const cpSpace *space, cpFloat previous_dt)
{
    const int substeps = (int)cpfclamp(round(0.8 * space->iterations), 1, CAROM_MAX_SUBSTEPS);
    const double dt = space->curr_dt, h = dt / substeps;
    carom_set_substeps(mirror->solver, substeps);

    /* The stiffest spring that Carom allows, but no stiffer than at 60 steps a second. It pushes at
     * the rate omega / (2 * damping_ratio), which is set to three times the space's own. */
    const double hertz = substeps / (8 * fmax(dt, 1.0 / 60)), omega = 2 * CP_PI * hertz;
    const double push_rate = 3 * fmax(-log(space->collisionBias), 1e-9);
    const double gravity = cpvlength(space->gravity);
    const double push_speed = fmax(600 * space->collisionSlop, 0.3 * gravity);
    carom_set_softness(mirror->solver, hertz, fmax(omega / (2 * push_rate), 1),
                       push_speed > 0 ? push_speed : INFINITY);

    /* Slower than two steps of falling, a bounce might never die away. */
    mirror->bounce_speed = 2 * gravity * dt;
    carom_set_bounce_speed(mirror->solver, mirror->bounce_speed);
    mirror->slop = space->collisionSlop;
    mirror->warm_share = previous_dt > 0 ? h / previous_dt : 0;
    mirror->added_share = mirror->substeps ? 1.0 / mirror->substeps : mirror->warm_share;
    mirror->substeps = substeps;
    mirror->compliance = 1 / (h * omega * omega);
}

static void apply_forces(cpSpace *space, cpFloat dt)
{
    const cpFloat damping = cpfpow(space->damping, dt);
    for (int k = 0; k < space->dynamicBodies->num; k++) {
        cpBody *body = space->dynamicBodies->arr[k];
        body->velocity_func(body, space->gravity, damping, dt);
    }
}

static void hand_over(struct stepper *stepper, cpSpace *space, cpFloat dt)
{
    struct mirror *mirror = &stepper->mirror;
    meet_joints(mirror, &stepper->joints, space->constraints);
    carom_manifold manifold = {.size = sizeof manifold};
    for (int k = 0; k < space->arbiters->num; k++)
        meet_arbiter(mirror, space->arbiters->arr[k], &manifold);
    dismiss_the_rest(&mirror->arbiters, mirror->status ? NULL : mirror->solver);
    dismiss_the_rest(&mirror->bodies, mirror->status ? NULL : mirror->solver);
    apply_forces(space, dt);
    for (size_t k = 0; k < mirror->bodies.count; k++)
        set_body(mirror, &mirror->bodies.entries[k], 1 / dt);
}

static carom_status solve(struct stepper *stepper, cpSpace *space, cpFloat dt, cpFloat previous_dt)
{
    struct mirror *mirror = &stepper->mirror;
    struct joints *joints = &stepper->joints;
    const size_t arbiters = (size_t)space->arbiters->num, links = (size_t)space->constraints->num;
    if (!make_room(&mirror->arbiters, arbiters) ||
        !make_room(&mirror->bodies, 2 * (arbiters + links)) || !make_room_for_joints(joints, links))
        return fail(stepper, CAROM_NO_MEMORY, no_memory);
    if (stepper->next_stamp != space->stamp) { /* the step before failed, or was not ours */
        CALL(mirror, NULL, carom_reset, 2);
        keep_first(&mirror->bodies, 0);
        keep_first(&mirror->arbiters, 0);
        mirror->substeps = 0;
    }
    follow_space(mirror, space, previous_dt);
    hand_over(stepper, space, dt);

    const carom_joints callback = {sizeof callback, .solve_in_place = solve_joints,
                                   .context = joints};
    CALL(mirror, body_at_fault(mirror), carom_advance, dt, links ? &callback : NULL, NULL);

    finish_joints(joints, mirror->status == CAROM_OK);
    for (size_t k = 0; k < mirror->bodies.count; k++)
        read_body(mirror, &mirror->bodies.entries[k], 1 / dt);
    if (mirror->status)
        return fail(stepper, mirror->status, carom_last_error(mirror->solver)->message);
    for (size_t k = 0; k < mirror->arbiters.count; k++)
        read_arbiter(mirror, &mirror->arbiters.entries[k], space->iterations);
    stepper->next_stamp = space->stamp + 1;
    return CAROM_OK;
}

static void retire_arbiters(cpArray *arbiters)
{
    for (int k = 0; k < arbiters->num; k++) {
        cpArbiter *arbiter = arbiters->arr[k];
        arbiter->state = CP_ARBITER_STATE_NORMAL;
        if (!arbiter->body_a->sleeping.root && !arbiter->body_b->sleeping.root)
            cpArbiterUnthread(arbiter);
    }
    arbiters->num = 0;
}

static void move_and_collide(cpSpace *space, cpFloat dt)
{
    cpSpaceLock(space);
    for (int k = 0; k < space->dynamicBodies->num; k++) {
        cpBody *body = space->dynamicBodies->arr[k];
        body->position_func(body, dt);
    }
    cpSpacePushFreshContactBuffer(space);
    cpSpatialIndexEach(space->dynamicShapes, (cpSpatialIndexIteratorFunc)cpShapeUpdateFunc, NULL);
    cpSpatialIndexReindexQuery(space->dynamicShapes, (cpSpatialIndexQueryFunc)cpSpaceCollideShapes,
                               space);
    cpSpaceUnlock(space, cpFalse);
}

static void call_pre_solves(cpSpace *space)
{
    for (int k = 0; k < space->constraints->num; k++) {
        cpConstraint *constraint = space->constraints->arr[k];
        if (constraint->preSolve)
            constraint->preSolve(constraint, space);
    }
}

static void call_post_solves(cpSpace *space)
{
    for (int k = 0; k < space->constraints->num; k++) {
        cpConstraint *constraint = space->constraints->arr[k];
        if (constraint->postSolve)
            constraint->postSolve(constraint, space);
    }
    for (int k = 0; k < space->arbiters->num; k++) {
        cpArbiter *arbiter = space->arbiters->arr[k];
        arbiter->handler->postSolveFunc(arbiter, space, arbiter->handler->userData);
    }
}

carom_status carom_space_step(cpSpace *space, cpFloat dt)
{
    struct stepper *stepper = stepper_of(space);
    if (!stepper)
        return CAROM_NO_MEMORY;
    if (space->locked)
        return fail(stepper, CAROM_OUT_OF_ORDER, "the space is already in a step or a query");
    stepper->message = "";
    stepper->mirror.status = CAROM_OK;
    stepper->mirror.culprit = NULL;
    if (dt == 0)
        return CAROM_OK;
    carom_status status = check_input(stepper, space, dt);
    if (status != CAROM_OK)
        return status;

    const cpFloat previous_dt = space->curr_dt;
    space->curr_dt = dt;
    space->stamp++;
    retire_arbiters(space->arbiters);
    move_and_collide(space, dt);
    cpSpaceProcessComponents(space, dt);

    cpSpaceLock(space);
    cpHashSetFilter(space->cachedArbiters, (cpHashSetFilterFunc)cpSpaceArbiterSetFilter, space);
    call_pre_solves(space);
    status = solve(stepper, space, dt, previous_dt);
    if (status == CAROM_OK)
        call_post_solves(space);
    cpSpaceUnlock(space, cpTrue);
    return status;
}

const char *carom_space_error(cpSpace *space, cpBody **body)
{
    const struct stepper *stepper = stepper_of(space);
    if (body)
        *body = stepper ? stepper->mirror.culprit : NULL;
    return stepper ? stepper->message : no_memory;
}

carom_solver *carom_space_solver(cpSpace *space)
{
    const struct stepper *stepper = stepper_of(space);
    return stepper ? stepper->mirror.solver : NULL;
}
