/* Chipmunk moves the bodies, finds the contacts, calls the handlers and puts bodies to sleep. Carom
 * then steps the contacts, and calls back for Chipmunk's joints in each sub-step.
 * SPDX-License-Identifier: MIT */
#include <chipmunk/chipmunk_private.h> /* first, as Chipmunk asks */

#include "carom_space.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* ---- What is kept for a space ---- */

enum {
    VX,
    VY,
    OMEGA,
    INV_MASS,
    INV_INERTIA,
    KICK_X,
    KICK_Y,
    KICK_OMEGA,
    DX,
    DY,
    TURN,
    BODY_FLOATS
};

/* clang-format off */
enum {
    NX, NY, RAX, RAY, RBX, RBY, SEPARATION, FRICTION, RESTITUTION, SURFACE_SPEED,
    JN, JT, WARM_JN, WARM_JT, CONTACT_FLOATS
};
/* clang-format on */

struct body_rows {
    size_t count;
    cpBody **body;
    float *column[BODY_FLOATS];
};

struct contact_rows {
    size_t count;
    struct cpContact **contact;
    uint32_t *a, *b;
    float *column[CONTACT_FLOATS];
    size_t bounces;
    cpArbiter **bouncing;
};

struct joint {
    cpConstraint *constraint;
    cpFloat *impulse[2]; /* what it accumulates; null where it has none that we know */
    cpFloat total[2];
};

/* A jointed body as it was before the joints saw it. */
struct snapshot {
    cpVect p, v;
    cpFloat a, w;
    cpTransform transform;
};

/* The jointed bodies are the first rows of the bodies. */
struct joint_rows {
    size_t count, bodies;
    struct joint *joint;
    struct snapshot *start;
    carom_body_state *states;
    uint32_t *rows;
};

/* What the space's settings come to in this step. */
struct settings {
    int substeps;
    cpFloat slop, bounce_speed;
    cpFloat warm_share; /* of the previous step's impulse, in one sub-step of this */
    cpFloat compliance; /* a contact spring's compression, for each unit of speed that it adds */
};

struct block {
    char *bytes;
    size_t size, used;
};

/* A space has no hook for its end, but it destroys its spatial indexes. So this stands in for the
 * index of static shapes, passes every call on to it, and is freed with the space. */
struct stepper {
    cpSpatialIndex index;
    cpSpatialIndex *static_shapes;

    carom_solver *solver;
    struct settings settings;
    struct block memory;
    struct body_rows bodies;
    struct contact_rows contacts;
    struct joint_rows joints;
    cpTimestamp solved_at;

    const char *message;
    cpBody *culprit;
};

static cpSpatialIndex *inner(cpSpatialIndex *index)
{
    return ((struct stepper *)index)->static_shapes;
}

static void destroy_stepper(cpSpatialIndex *index)
{
    struct stepper *stepper = (struct stepper *)index;
    cpSpatialIndexFree(stepper->static_shapes);
    carom_destroy(stepper->solver);
    free(stepper->memory.bytes);
}

static int forward_count(cpSpatialIndex *index)
{
    return cpSpatialIndexCount(inner(index));
}

static void forward_each(cpSpatialIndex *index, cpSpatialIndexIteratorFunc func, void *data)
{
    cpSpatialIndexEach(inner(index), func, data);
}

static cpBool forward_contains(cpSpatialIndex *index, void *shape, cpHashValue id)
{
    return cpSpatialIndexContains(inner(index), shape, id);
}

static void forward_insert(cpSpatialIndex *index, void *shape, cpHashValue id)
{
    cpSpatialIndexInsert(inner(index), shape, id);
}

static void forward_remove(cpSpatialIndex *index, void *shape, cpHashValue id)
{
    cpSpatialIndexRemove(inner(index), shape, id);
}

static void forward_reindex(cpSpatialIndex *index)
{
    cpSpatialIndexReindex(inner(index));
}

static void forward_reindex_object(cpSpatialIndex *index, void *shape, cpHashValue id)
{
    cpSpatialIndexReindexObject(inner(index), shape, id);
}

static void forward_reindex_query(cpSpatialIndex *index, cpSpatialIndexQueryFunc func, void *data)
{
    cpSpatialIndexReindexQuery(inner(index), func, data);
}

static void forward_query(cpSpatialIndex *index, void *object, cpBB box,
                          cpSpatialIndexQueryFunc func, void *data)
{
    cpSpatialIndexQuery(inner(index), object, box, func, data);
}

static void forward_segment_query(cpSpatialIndex *index, void *object, cpVect a, cpVect b,
                                  cpFloat exit, cpSpatialIndexSegmentQueryFunc func, void *data)
{
    cpSpatialIndexSegmentQuery(inner(index), object, a, b, exit, func, data);
}

static cpSpatialIndexClass stepper_class = {.destroy = destroy_stepper,
                                            .count = forward_count,
                                            .each = forward_each,
                                            .contains = forward_contains,
                                            .insert = forward_insert,
                                            .remove = forward_remove,
                                            .reindex = forward_reindex,
                                            .reindexObject = forward_reindex_object,
                                            .reindexQuery = forward_reindex_query,
                                            .query = forward_query,
                                            .segmentQuery = forward_segment_query};

static struct stepper *stepper_of(cpSpace *space)
{
    if (space->staticShapes->klass == &stepper_class)
        return (struct stepper *)space->staticShapes;
    struct stepper *stepper = cpcalloc(1, sizeof *stepper);
    if (!stepper || carom_create(&stepper->solver) != CAROM_OK) {
        cpfree(stepper);
        return NULL;
    }
    carom_set_ordering(stepper->solver, "manifold");
    stepper->message = "";
    stepper->static_shapes = space->staticShapes;
    stepper->index = *space->staticShapes;
    stepper->index.klass = &stepper_class;
    space->staticShapes = &stepper->index;
    return stepper;
}

/* An odd count of cache lines keeps the columns from competing for the same sets of the cache. */
static void *take(struct block *block, size_t count, size_t size)
{
    enum { LINE = 64 };
    const size_t start = block->used;
    block->used += ((count * size + LINE - 1) / LINE | 1) * LINE;
    return block->used <= block->size ? block->bytes + start : NULL;
}

#define TAKE(array, count) ((array) = take(&stepper->memory, count, sizeof *(array)))

static void lay_out_rows(struct stepper *stepper, size_t arbiters, size_t joints)
{
    const size_t bodies = 2 * (arbiters + joints), points = CP_MAX_CONTACTS_PER_ARBITER * arbiters;
    stepper->memory.used = 0;
    stepper->bodies.body = take(&stepper->memory, bodies, sizeof(cpBody *));
    for (int k = 0; k < BODY_FLOATS; k++)
        TAKE(stepper->bodies.column[k], bodies);
    stepper->contacts.contact = take(&stepper->memory, points, sizeof(struct cpContact *));
    TAKE(stepper->contacts.a, points);
    TAKE(stepper->contacts.b, points);
    for (int k = 0; k < CONTACT_FLOATS; k++)
        TAKE(stepper->contacts.column[k], points);
    stepper->contacts.bouncing = take(&stepper->memory, arbiters, sizeof(cpArbiter *));
    TAKE(stepper->joints.joint, joints);
    TAKE(stepper->joints.start, 2 * joints);
    TAKE(stepper->joints.states, 2 * joints);
    TAKE(stepper->joints.rows, 2 * joints);
}

/* Leaves the tables empty, with room for this many arbiters and joints and all their bodies. */
static bool reserve_rows(struct stepper *stepper, size_t arbiters, size_t joints)
{
    struct block *memory = &stepper->memory;
    stepper->bodies.count = stepper->contacts.count = stepper->contacts.bounces = 0;
    stepper->joints.count = stepper->joints.bodies = 0;
    lay_out_rows(stepper, arbiters, joints);
    if (memory->used <= memory->size)
        return true;
    free(memory->bytes);
    memory->bytes = malloc(2 * memory->used);
    memory->size = memory->bytes ? 2 * memory->used : 0;
    lay_out_rows(stepper, arbiters, joints);
    return memory->bytes;
}

/* ---- Bodies ---- */

/* Only a body with a contact or a joint gets a row. Its w_bias, which is idle until the step's end,
 * holds the number; any other bits there fail the test against the table. */
static inline uint32_t row_of(struct body_rows *rows, cpBody *body)
{
    uint32_t row;
    memcpy(&row, &body->w_bias, sizeof row);
    if (row < rows->count && rows->body[row] == body)
        return row;
    row = (uint32_t)rows->count++;
    memcpy(&body->w_bias, &row, sizeof row);
    rows->body[row] = body;
    rows->column[VX][row] = (float)body->v.x;
    rows->column[VY][row] = (float)body->v.y;
    rows->column[OMEGA][row] = (float)body->w;
    return row;
}

static bool is_fixed(const cpBody *body)
{
    return body->m_inv == 0 && body->i_inv == 0;
}

/* A kick is whatever the body's velocity function did, so gravity, damping and forces are its. */
static void gather_kicks(struct body_rows *rows)
{
    float *const *column = rows->column;
    for (size_t row = 0; row < rows->count; row++) {
        const cpBody *body = rows->body[row];
        if (is_fixed(body)) {
            column[VX][row] = (float)body->v.x;
            column[VY][row] = (float)body->v.y;
            column[OMEGA][row] = (float)body->w;
        }
        column[INV_MASS][row] = (float)body->m_inv;
        column[INV_INERTIA][row] = (float)body->i_inv;
        column[KICK_X][row] = (float)(body->v.x - column[VX][row]);
        column[KICK_Y][row] = (float)(body->v.y - column[VY][row]);
        column[KICK_OMEGA][row] = (float)(body->w - column[OMEGA][row]);
    }
}

/* Chipmunk moves a body when the next step begins, at its velocity plus its bias. So the bias is
 * what takes it to where the sub-steps did. A failed solve leaves the velocities as they came. */
static void scatter_bodies(const struct body_rows *rows, cpFloat dt, bool solved)
{
    float *const *column = rows->column;
    const cpFloat rate = 1 / dt;
    for (size_t row = 0; row < rows->count; row++) {
        cpBody *body = rows->body[row];
        body->v_bias = cpvzero;
        body->w_bias = 0;
        if (is_fixed(body))
            continue;
        body->v = cpv(column[VX][row], column[VY][row]);
        body->w = column[OMEGA][row];
        if (solved) {
            body->v_bias = cpvsub(cpvmult(cpv(column[DX][row], column[DY][row]), rate), body->v);
            body->w_bias = column[TURN][row] * rate - body->w;
        }
    }
}

static carom_bodies describe_bodies(const struct body_rows *rows)
{
    float *const *column = rows->column;
    return (carom_bodies){.size = sizeof(carom_bodies),
                          .count = rows->count,
                          .vx = CAROM_ARRAY(column[VX]),
                          .vy = CAROM_ARRAY(column[VY]),
                          .omega = CAROM_ARRAY(column[OMEGA]),
                          .inv_mass = CAROM_ARRAY(column[INV_MASS]),
                          .inv_inertia = CAROM_ARRAY(column[INV_INERTIA]),
                          .kick_x = CAROM_ARRAY(column[KICK_X]),
                          .kick_y = CAROM_ARRAY(column[KICK_Y]),
                          .kick_omega = CAROM_ARRAY(column[KICK_OMEGA]),
                          .out_vx = CAROM_ARRAY(column[VX]),
                          .out_vy = CAROM_ARRAY(column[VY]),
                          .out_omega = CAROM_ARRAY(column[OMEGA]),
                          .out_dx = CAROM_ARRAY(column[DX]),
                          .out_dy = CAROM_ARRAY(column[DY]),
                          .out_turn = CAROM_ARRAY(column[TURN])};
}

/* ---- Contacts ----
 * Chipmunk's normal points from a to b, and Carom's from b to a, so the two bodies change places.
 * The tangents are opposite. */

/* Chipmunk knows only of shapes that overlap, so a contact's spring starts an eighth of the slop
 * deep, and a resting contact lasts. Scenes are also built to overlap by up to the slop, which must
 * not throw them apart: that much is hidden, but for what carries the load and a little more.
 * The result is never above 0, for handlers expect an impact's impulse in its first step. */
static cpFloat separation(cpFloat gap, cpFloat slop, cpFloat compression)
{
    const cpFloat eased = cpfmin(0, gap + slop) - compression - slop / 16;
    return cpfmin(0, cpfmax(gap + slop / 8, eased));
}

static void gather_arbiter(struct stepper *stepper, cpArbiter *arbiter)
{
    const struct settings *settings = &stepper->settings;
    struct contact_rows *rows = &stepper->contacts;
    float *const *column = rows->column;
    cpBody *a = arbiter->body_b, *b = arbiter->body_a;
    const uint32_t row_a = row_of(&stepper->bodies, a), row_b = row_of(&stepper->bodies, b);
    const cpVect n = arbiter->n, t = cpvperp(n), centres = cpvsub(a->p, b->p);
    const bool has_normal = !cpveql(n, cpvzero); /* shapes at the very same place may have none */
    const float friction = (float)arbiter->u, restitution = (float)cpfmin(1, arbiter->e);
    const float surface_speed = (float)cpvdot(arbiter->surface_vr, t);
    const cpFloat warm_share =
        arbiter->state == CP_ARBITER_STATE_FIRST_COLLISION ? 0 : settings->warm_share;
    const cpFloat compliance = settings->compliance * (is_fixed(a) || is_fixed(b) ? 0.25 : 1);
    for (int k = 0; k < arbiter->count; k++) {
        struct cpContact *contact = &arbiter->contacts[k];
        const cpVect ra = contact->r2, rb = contact->r1;
        const cpFloat kn = k_scalar_body(a, ra, n) + k_scalar_body(b, rb, n);
        contact->nMass = 1 / kn; /* cpArbiterTotalKE reads both masses */
        contact->tMass = 1 / (k_scalar_body(a, ra, t) + k_scalar_body(b, rb, t));
        if (!has_normal)
            continue;
        const size_t row = rows->count++;
        const cpFloat gap = cpvdot(cpvadd(centres, cpvsub(ra, rb)), n);
        const cpFloat jn = warm_share * contact->jnAcc;
        rows->contact[row] = contact;
        rows->a[row] = row_a;
        rows->b[row] = row_b;
        column[NX][row] = (float)n.x;
        column[NY][row] = (float)n.y;
        column[RAX][row] = (float)ra.x;
        column[RAY][row] = (float)ra.y;
        column[RBX][row] = (float)rb.x;
        column[RBY][row] = (float)rb.y;
        column[SEPARATION][row] = (float)separation(gap, settings->slop, compliance * kn * jn);
        column[FRICTION][row] = friction;
        column[RESTITUTION][row] = restitution;
        column[SURFACE_SPEED][row] = surface_speed;
        column[WARM_JN][row] = (float)jn;
        column[WARM_JT][row] = (float)(-warm_share * contact->jtAcc);
    }
}

static void note_bounce(struct stepper *stepper, cpArbiter *arbiter)
{
    bool bounces = false;
    for (int k = 0; k < arbiter->count; k++) {
        struct cpContact *contact = &arbiter->contacts[k];
        const cpFloat approach = -normal_relative_velocity(arbiter->body_a, arbiter->body_b,
                                                           contact->r1, contact->r2, arbiter->n);
        contact->bounce = approach > stepper->settings.bounce_speed ? arbiter->e * approach : 0;
        bounces |= contact->bounce > 0;
    }
    if (bounces)
        stepper->contacts.bouncing[stepper->contacts.bounces++] = arbiter;
}

/* Gives the speed of Chipmunk's own bounce, and moves nothing. Carom's restitution is at most 1,
 * and its bounce counts a fall that a body which leaves at once does not make. */
static void complete_bounce(const cpArbiter *arbiter, int passes)
{
    cpBody *a = arbiter->body_a, *b = arbiter->body_b;
    for (int k = 0; k < passes * arbiter->count; k++) {
        struct cpContact *point = &arbiter->contacts[k % arbiter->count];
        if (point->bounce == 0)
            continue;
        const cpFloat speed = normal_relative_velocity(a, b, point->r1, point->r2, arbiter->n);
        const cpFloat change = cpfmax(point->nMass * (point->bounce - speed), -point->jnAcc);
        point->jnAcc += change;
        apply_impulses(a, b, point->r1, point->r2, cpvmult(arbiter->n, change));
        apply_bias_impulses(a, b, point->r1, point->r2, cpvmult(arbiter->n, -change));
    }
}

static bool is_alone(cpBody *body, cpArbiter *arbiter)
{
    return body->arbiterList == arbiter && !cpArbiterNext(arbiter, body) && !body->constraintList;
}

static bool is_isolated(cpArbiter *arbiter)
{
    return (arbiter->body_a->m_inv == 0 || is_alone(arbiter->body_a, arbiter)) &&
           (arbiter->body_b->m_inv == 0 || is_alone(arbiter->body_b, arbiter));
}

/* The bounce follows the last sub-step, so its bodies wait a step while their other contacts and
 * joints answer it. One that has none can leave at once. */
static void release_if_alone(cpBody *body, cpArbiter *arbiter)
{
    if (is_alone(body, arbiter)) {
        body->v_bias = cpvzero;
        body->w_bias = 0;
    }
}

static void finish_bounces(const struct contact_rows *rows, int passes)
{
    for (size_t k = 0; k < rows->bounces; k++) {
        cpArbiter *arbiter = rows->bouncing[k];
        if (arbiter->e > 1 || is_isolated(arbiter))
            complete_bounce(arbiter, passes);
        release_if_alone(arbiter->body_a, arbiter);
        release_if_alone(arbiter->body_b, arbiter);
    }
}

static void write_impulses(const struct contact_rows *rows, int jn, int jt, cpFloat scale)
{
    for (size_t row = 0; row < rows->count; row++) {
        rows->contact[row]->jnAcc = scale * rows->column[jn][row];
        rows->contact[row]->jtAcc = -scale * rows->column[jt][row];
    }
}

static carom_contacts describe_contacts(const struct contact_rows *rows)
{
    float *const *column = rows->column;
    return (carom_contacts){.size = sizeof(carom_contacts),
                            .count = rows->count,
                            .a = CAROM_ARRAY(rows->a),
                            .b = CAROM_ARRAY(rows->b),
                            .nx = CAROM_ARRAY(column[NX]),
                            .ny = CAROM_ARRAY(column[NY]),
                            .rax = CAROM_ARRAY(column[RAX]),
                            .ray = CAROM_ARRAY(column[RAY]),
                            .rbx = CAROM_ARRAY(column[RBX]),
                            .rby = CAROM_ARRAY(column[RBY]),
                            .separation = CAROM_ARRAY(column[SEPARATION]),
                            .friction = CAROM_ARRAY(column[FRICTION]),
                            .restitution = CAROM_ARRAY(column[RESTITUTION]),
                            .surface_speed = CAROM_ARRAY(column[SURFACE_SPEED]),
                            .jn = CAROM_ARRAY(column[WARM_JN]),
                            .jt = CAROM_ARRAY(column[WARM_JT]),
                            .out_jn = CAROM_ARRAY(column[JN]),
                            .out_jt = CAROM_ARRAY(column[JT]),
                            .out_warm_jn = CAROM_ARRAY(column[WARM_JN]),
                            .out_warm_jt = CAROM_ARRAY(column[WARM_JT])};
}

/* ---- Joints ----
 * Each sub-step is to them a short step of Chipmunk's. Between steps, a joint holds the impulse of
 * the whole step, as it does after cpSpaceStep. */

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

static void gather_joints(struct stepper *stepper, const cpArray *constraints)
{
    struct joint_rows *joints = &stepper->joints;
    for (joints->count = 0; joints->count < (size_t)constraints->num; joints->count++) {
        struct joint *joint = &joints->joint[joints->count];
        cpConstraint *constraint = constraints->arr[joints->count];
        row_of(&stepper->bodies, constraint->a);
        row_of(&stepper->bodies, constraint->b);
        *joint = joint_of(constraint);
        for (int k = 0; k < 2 && joint->impulse[k]; k++)
            *joint->impulse[k] *= stepper->settings.warm_share;
    }
    joints->bodies = stepper->bodies.count;
    for (uint32_t row = 0; row < joints->bodies; row++) {
        const cpBody *body = stepper->bodies.body[row];
        joints->rows[row] = row;
        joints->start[row] = (struct snapshot){body->p, body->v, body->a, body->w, body->transform};
    }
}

/* Chipmunk's own setters would keep the body from ever sleeping. */
static void place_body(cpBody *body, const struct snapshot *start, const carom_body_state *state)
{
    body->p = cpvadd(start->p, cpv(state->dx, state->dy));
    body->a = start->a + state->turn;
    cpTransform *transform = &body->transform;
    *transform = cpTransformRigid(cpvzero, body->a);
    const cpVect origin = cpvsub(body->p, cpTransformVect(*transform, body->cog));
    transform->tx = origin.x;
    transform->ty = origin.y;
}

static void prepare_joints(const struct stepper *stepper, cpFloat h, const carom_body_state *states)
{
    const struct joint_rows *joints = &stepper->joints;
    for (size_t row = 0; row < joints->bodies; row++)
        place_body(stepper->bodies.body[row], &joints->start[row], &states[row]);
    for (size_t k = 0; k < joints->count; k++) {
        cpConstraint *constraint = joints->joint[k].constraint;
        constraint->klass->preStep(constraint, h);
        constraint->klass->applyCachedImpulse(constraint, 1);
    }
}

static int solve_joints(void *context, carom_pass pass, double h, carom_body_state *states)
{
    if (pass == CAROM_PASS_WARM_START)
        return 0; /* the push comes next, and does both with one exchange of velocities */
    const struct stepper *stepper = context;
    const struct joint_rows *joints = &stepper->joints;
    cpBody *const *bodies = stepper->bodies.body;
    for (size_t row = 0; row < joints->bodies; row++) {
        if (!is_fixed(bodies[row])) {
            bodies[row]->v = cpv(states[row].vx, states[row].vy);
            bodies[row]->w = states[row].omega;
        }
    }
    if (pass == CAROM_PASS_PUSH)
        prepare_joints(stepper, h, states);
    for (struct joint *joint = joints->joint; joint < joints->joint + joints->count; joint++) {
        joint->constraint->klass->applyImpulse(joint->constraint, h);
        for (int k = 0; pass == CAROM_PASS_RELAX && k < 2 && joint->impulse[k]; k++)
            joint->total[k] += *joint->impulse[k];
    }
    for (size_t row = 0; row < joints->bodies; row++) {
        if (!is_fixed(bodies[row])) {
            states[row].vx = bodies[row]->v.x;
            states[row].vy = bodies[row]->v.y;
            states[row].omega = bodies[row]->w;
        }
    }
    return 0;
}

static void scatter_joints(const struct stepper *stepper, bool solved)
{
    const struct joint_rows *joints = &stepper->joints;
    for (size_t row = 0; row < joints->bodies; row++) {
        cpBody *body = stepper->bodies.body[row];
        body->p = joints->start[row].p;
        body->a = joints->start[row].a;
        body->transform = joints->start[row].transform;
        if (!solved) { /* a joint's NaN reaches even a fixed body */
            body->v = joints->start[row].v;
            body->w = joints->start[row].w;
        }
    }
    for (const struct joint *joint = joints->joint; joint < joints->joint + joints->count; joint++)
        for (int k = 0; k < 2 && joint->impulse[k]; k++)
            *joint->impulse[k] = solved ? joint->total[k] : 0;
}

/* ---- Errors ---- */

static const char no_memory[] = "out of memory for the space's solver or its contacts";

static carom_status fail(struct stepper *stepper, carom_status status, const char *message)
{
    stepper->message = message;
    return status;
}

static cpBody *body_at_fault(const struct stepper *stepper, const carom_error *error)
{
    if (error->row == CAROM_NO_ROW)
        return NULL;
    cpBody *const *bodies = stepper->bodies.body;
    if (strcmp(error->table, "contacts") != 0)
        return bodies[error->row];
    cpBody *a = bodies[stepper->contacts.a[error->row]];
    return is_fixed(a) ? bodies[stepper->contacts.b[error->row]] : a;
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
    const cpBody *body = stepper->culprit = find_bad_body(space->dynamicBodies);
    if (!body && dt > 0 && isfinite(dt))
        return CAROM_OK;
    const cpBody *shown = body ? body : space->staticBody;
    float unread[1] = {0};
    const carom_bodies bodies = {.size = sizeof bodies,
                                 .count = 1,
                                 .vx = CAROM_SHARED(&shown->v.x),
                                 .vy = CAROM_SHARED(&shown->v.y),
                                 .omega = CAROM_SHARED(&shown->w),
                                 .inv_mass = CAROM_SHARED(&shown->m_inv),
                                 .inv_inertia = CAROM_SHARED(&shown->i_inv),
                                 .kick_x = CAROM_SHARED(&shown->f.x),
                                 .kick_y = CAROM_SHARED(&shown->f.y),
                                 .kick_omega = CAROM_SHARED(&shown->t),
                                 .out_vx = CAROM_ARRAY(unread)};
    /* It has no rows, and the separation only makes the plan one for a step. */
    const carom_contacts contacts = {.size = sizeof contacts, .separation = CAROM_ARRAY(unread)};
    carom_status status = carom_plan(stepper->solver, &bodies, &contacts);
    if (status == CAROM_OK)
        status = carom_step(stepper->solver, &bodies, &contacts, dt, NULL, NULL);
    if (status == CAROM_OK)
        return fail(stepper, CAROM_BAD_VALUE,
                    "a body's position or angle is not finite in single precision");
    return fail(stepper, status, carom_last_error(stepper->solver)->message);
}

/* ---- The step ---- */

static carom_status run_carom(struct stepper *stepper, cpFloat dt)
{
    const carom_bodies bodies = describe_bodies(&stepper->bodies);
    const carom_contacts contacts = describe_contacts(&stepper->contacts);
    const carom_chosen_bodies jointed = {sizeof jointed, stepper->joints.bodies,
                                         CAROM_ARRAY(stepper->joints.rows),
                                         .states = stepper->joints.states};
    const carom_joints joints = {sizeof joints, &jointed, .solve = solve_joints,
                                 .context = stepper};
    if (carom_plan(stepper->solver, &bodies, &contacts) == CAROM_OK &&
        carom_step(stepper->solver, &bodies, &contacts, dt, &joints, NULL) == CAROM_OK)
        return CAROM_OK;
    const carom_error *error = carom_last_error(stepper->solver);
    stepper->culprit = body_at_fault(stepper, error);
    return fail(stepper, error->status, error->message);
}

/* Chipmunk's defaults give 8 sub-steps, 60 Hz and a damping ratio of 10. The push speed is 600
 * slops a second, or that of 0.3 s of falling: in metres, with a slop of 5 mm, Carom's own default.
 */
static struct settings follow_space(carom_solver *solver, const cpSpace *space, cpFloat previous_dt)
{
    const int substeps = (int)cpfclamp(round(0.8 * space->iterations), 1, CAROM_MAX_SUBSTEPS);
    const double dt = space->curr_dt, h = dt / substeps;
    carom_set_substeps(solver, substeps);

    /* The stiffest spring that Carom allows, but no stiffer than at 60 steps a second. It pushes at
     * the rate omega / (2 * damping_ratio), which is set to three times the space's own. */
    const double hertz = substeps / (8 * fmax(dt, 1.0 / 60)), omega = 2 * CP_PI * hertz;
    const double push_rate = 3 * fmax(-log(space->collisionBias), 1e-9);
    const double gravity = cpvlength(space->gravity);
    const double push_speed = fmax(600 * space->collisionSlop, 0.3 * gravity);
    carom_set_softness(solver, hertz, fmax(omega / (2 * push_rate), 1),
                       push_speed > 0 ? push_speed : INFINITY);

    /* Slower than two steps of falling, a bounce might never die away. */
    const double bounce_speed = 2 * gravity * dt;
    carom_set_bounce_speed(solver, bounce_speed);
    return (struct settings){.substeps = substeps,
                             .slop = space->collisionSlop,
                             .bounce_speed = bounce_speed,
                             .warm_share = previous_dt > 0 ? h / previous_dt : 0,
                             .compliance = 1 / (h * omega * omega)};
}

static void apply_forces(cpSpace *space, cpFloat dt)
{
    const cpFloat damping = cpfpow(space->damping, dt);
    for (int k = 0; k < space->dynamicBodies->num; k++) {
        cpBody *body = space->dynamicBodies->arr[k];
        body->velocity_func(body, space->gravity, damping, dt);
    }
}

static carom_status solve(struct stepper *stepper, cpSpace *space, cpFloat dt, cpFloat previous_dt)
{
    const cpArray *arbiters = space->arbiters;
    if (!reserve_rows(stepper, (size_t)arbiters->num, (size_t)space->constraints->num))
        return fail(stepper, CAROM_NO_MEMORY, no_memory);
    stepper->settings = follow_space(stepper->solver, space, previous_dt);
    gather_joints(stepper, space->constraints);
    for (int k = 0; k < arbiters->num; k++) {
        cpArbiter *arbiter = arbiters->arr[k];
        gather_arbiter(stepper, arbiter);
        if (arbiter->e > 0)
            note_bounce(stepper, arbiter);
    }
    apply_forces(space, dt);
    gather_kicks(&stepper->bodies);

    const carom_status status = run_carom(stepper, dt);
    scatter_joints(stepper, status == CAROM_OK);
    scatter_bodies(&stepper->bodies, dt, status == CAROM_OK);
    if (status == CAROM_OK) {
        write_impulses(&stepper->contacts, JN, JT, 1);
        finish_bounces(&stepper->contacts, space->iterations);
        stepper->solved_at = space->stamp;
    }
    return status;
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
    stepper->culprit = NULL;
    if (dt == 0)
        return CAROM_OK;
    carom_status status = check_input(stepper, space, dt);
    if (status != CAROM_OK)
        return status;

    /* Chipmunk carries one pair of impulses over for each contact. Until now they were the totals,
     * for the user to read; the next step must start from those of the last sub-step. */
    if (stepper->solved_at == space->stamp)
        write_impulses(&stepper->contacts, WARM_JN, WARM_JT, stepper->settings.substeps);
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
        *body = stepper ? stepper->culprit : NULL;
    return stepper ? stepper->message : no_memory;
}

carom_solver *carom_space_solver(cpSpace *space)
{
    const struct stepper *stepper = stepper_of(space);
    return stepper ? stepper->solver : NULL;
}
