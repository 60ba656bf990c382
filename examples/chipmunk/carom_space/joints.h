/* Each sub-step is to Chipmunk's joints a short step of its own. Between steps, a joint holds the
 * impulse of the whole step, as it does after cpSpaceStep. */
#ifndef CAROM_SPACE_JOINTS_H
#define CAROM_SPACE_JOINTS_H

#include "bodies.h"

struct joint {
    cpConstraint *constraint;
    cpFloat *impulse[2]; /* what it accumulates; null where it has none that we know */
    cpFloat total[2];
};

/* A jointed body, and where it was before the joints saw it. */
struct jointed {
    cpBody *body;
    size_t row;
    cpVect p;
    cpFloat a;
    cpTransform transform;
};

struct joints {
    size_t count, bodies, room;
    struct joint *joint; /* this begins the block that holds both */
    struct jointed *jointed;
};

static bool make_room_for_joints(struct joints *joints, size_t count)
{
    if (count <= joints->room)
        return true;
    const size_t room = 2 * count;
    struct joint *block =
        realloc(joints->joint, room * (sizeof *block + 2 * sizeof(struct jointed)));
    if (block)
        *joints = (struct joints){.room = room, .joint = block, .jointed = (void *)(block + room)};
    return block;
}

static struct joint joint_of(cpConstraint *c)
{
    cpVect *vector = cpConstraintIsPivotJoint(c)    ? &((cpPivotJoint *)c)->jAcc
                     : cpConstraintIsGrooveJoint(c) ? &((cpGrooveJoint *)c)->jAcc
                                                    : NULL;
    if (vector)
        return (struct joint){.constraint = c, .impulse = {&vector->x, &vector->y}};
    cpFloat *scalar = cpConstraintIsPinJoint(c)             ? &((cpPinJoint *)c)->jnAcc
                      : cpConstraintIsSlideJoint(c)         ? &((cpSlideJoint *)c)->jnAcc
                      : cpConstraintIsRotaryLimitJoint(c)   ? &((cpRotaryLimitJoint *)c)->jAcc
                      : cpConstraintIsDampedSpring(c)       ? &((cpDampedSpring *)c)->jAcc
                      : cpConstraintIsDampedRotarySpring(c) ? &((cpDampedRotarySpring *)c)->jAcc
                      : cpConstraintIsSimpleMotor(c)        ? &((struct cpSimpleMotor *)c)->jAcc
                      : cpConstraintIsGearJoint(c)          ? &((cpGearJoint *)c)->jAcc
                      : cpConstraintIsRatchetJoint(c)       ? &((cpRatchetJoint *)c)->jAcc
                                                            : NULL;
    return (struct joint){.constraint = c, .impulse = {scalar}};
}

/* Call it before any body is met. */
static void meet_joints(struct mirror *mirror, struct joints *joints, const cpArray *constraints)
{
    joints->bodies = 0;
    for (joints->count = 0; joints->count < (size_t)constraints->num; joints->count++) {
        struct joint *joint = &joints->joint[joints->count];
        *joint = joint_of(constraints->arr[joints->count]);
        for (int k = 0; k < 2; k++) {
            cpBody *body = k ? joint->constraint->b : joint->constraint->a;
            if (!enrol(&mirror->bodies, body, is_fixed(body))->is_met)
                joints->jointed[joints->bodies++] =
                    (struct jointed){body, CAROM_ROW_OF(meet_body(mirror, body)->handle), body->p,
                                     body->a, body->transform};
            if (joint->impulse[k])
                *joint->impulse[k] *= mirror->warm_share;
        }
    }
}

static inline cpFloat get(const carom_body_arrays *arrays, const void *array, size_t at)
{
    return arrays->type == CAROM_FLOAT ? ((const float *)array)[at] : ((const double *)array)[at];
}

static inline void put(const carom_body_arrays *arrays, size_t at, cpFloat velocity)
{
    if (arrays->type == CAROM_FLOAT)
        ((float *)arrays->velocities)[at] = (float)velocity;
    else
        ((double *)arrays->velocities)[at] = velocity;
}

/* Chipmunk's own setters would keep the body from ever sleeping. */
static void place_body(const struct jointed *start, const carom_body_arrays *arrays, size_t at)
{
    cpBody *body = start->body;
    body->p.x = start->p.x + get(arrays, arrays->moves, at);
    body->p.y = start->p.y + get(arrays, arrays->moves, at + 1);
    body->a = start->a + get(arrays, arrays->moves, at + 2);
    cpTransform *transform = &body->transform;
    *transform = cpTransformRigid(cpvzero, body->a);
    const cpVect origin = cpvsub(body->p, cpTransformVect(*transform, body->cog));
    transform->tx = origin.x;
    transform->ty = origin.y;
}

static int solve_joints(void *context, carom_pass pass, double h, const carom_body_arrays *arrays)
{
    if (pass == CAROM_PASS_WARM_START)
        return 0; /* the push comes next, and does both with one exchange of velocities */
    const struct joints *joints = context;
    for (size_t k = 0; k < joints->bodies; k++) {
        cpBody *body = joints->jointed[k].body;
        const size_t at = arrays->places[joints->jointed[k].row] * arrays->scale;
        if (!is_fixed(body)) {
            body->v =
                cpv(get(arrays, arrays->velocities, at), get(arrays, arrays->velocities, at + 1));
            body->w = get(arrays, arrays->velocities, at + 2);
        }
        if (pass == CAROM_PASS_PUSH)
            place_body(&joints->jointed[k], arrays, at);
    }
    for (size_t k = 0; pass == CAROM_PASS_PUSH && k < joints->count; k++) {
        cpConstraint *constraint = joints->joint[k].constraint;
        constraint->klass->preStep(constraint, h);
        constraint->klass->applyCachedImpulse(constraint, 1);
    }
    for (struct joint *joint = joints->joint; joint < joints->joint + joints->count; joint++) {
        joint->constraint->klass->applyImpulse(joint->constraint, h);
        for (int k = 0; pass == CAROM_PASS_RELAX && k < 2 && joint->impulse[k]; k++)
            joint->total[k] += *joint->impulse[k];
    }
    for (size_t k = 0; k < joints->bodies; k++) {
        const cpBody *body = joints->jointed[k].body;
        const size_t at = arrays->places[joints->jointed[k].row] * arrays->scale;
        if (!is_fixed(body)) {
            put(arrays, at, body->v.x);
            put(arrays, at + 1, body->v.y);
            put(arrays, at + 2, body->w);
        }
    }
    return 0;
}

static void finish_joints(const struct joints *joints, bool solved)
{
    for (size_t k = 0; k < joints->bodies; k++) {
        const struct jointed *start = &joints->jointed[k];
        start->body->p = start->p;
        start->body->a = start->a;
        start->body->transform = start->transform;
    }
    for (size_t j = 0; j < joints->count; j++)
        for (int k = 0; k < 2 && joints->joint[j].impulse[k]; k++)
            *joints->joint[j].impulse[k] = solved ? joints->joint[j].total[k] : 0;
}

#endif
