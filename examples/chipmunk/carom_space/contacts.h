/* An arbiter is a manifold. Chipmunk's normal points from a to b, and Carom's from b to a, so the
 * two bodies change places. The tangents are opposite. */
#ifndef CAROM_SPACE_CONTACTS_H
#define CAROM_SPACE_CONTACTS_H

#include "bodies.h"

/* Chipmunk knows only of shapes that overlap, so a contact's spring starts an eighth of the slop
 * deep, and a resting contact lasts. Scenes are also built to overlap by up to the slop, which must
 * not throw them apart: that much is hidden, but for what carries the load and a little more.
 * The result is never above 0, for handlers expect an impact's impulse in its first step. */
static cpFloat separation(cpFloat gap, cpFloat slop, cpFloat compression)
{
    const cpFloat eased = cpfmin(0, gap + slop) - compression - slop / 16;
    return cpfmin(0, cpfmax(gap + slop / 8, eased));
}

/* Chipmunk may swap an arbiter's bodies in any step, and the manifold keeps its own order. */
static void describe_arbiter(const struct mirror *mirror, const cpArbiter *arbiter, bool swapped,
                             carom_manifold *manifold)
{
    cpBody *a = arbiter->body_b, *b = arbiter->body_a;
    const cpVect n = arbiter->n, t = cpvperp(n), centres = cpvsub(a->p, b->p);
    const cpFloat compliance = mirror->compliance * (is_fixed(a) || is_fixed(b) ? 0.25 : 1);
    manifold->count = cpveql(n, cpvzero) ? 0 : (size_t)arbiter->count; /* shapes at one place */
    manifold->normal[0] = manifold->count == 0 ? 1 : swapped ? -n.x : n.x;
    manifold->normal[1] = swapped ? -n.y : n.y;
    manifold->friction = arbiter->u;
    manifold->restitution = cpfmin(1, arbiter->e);
    manifold->surface_velocity[0] = cpvdot(arbiter->surface_vr, t);
    for (int k = 0; k < arbiter->count; k++) {
        struct cpContact *contact = &arbiter->contacts[k];
        const cpVect ra = contact->r2, rb = contact->r1;
        const cpFloat kn = k_scalar_body(a, ra, n) + k_scalar_body(b, rb, n);
        contact->nMass = 1 / kn; /* cpArbiterTotalKE reads both masses */
        contact->tMass = 1 / (k_scalar_body(a, ra, t) + k_scalar_body(b, rb, t));
        if (arbiter->state == CP_ARBITER_STATE_FIRST_COLLISION)
            contact->jnAcc = contact->jtAcc = 0;
        const cpFloat gap = cpvdot(cpvadd(centres, cpvsub(ra, rb)), n);
        const cpFloat compression = compliance * kn * mirror->warm_share * contact->jnAcc;
        const cpVect own = swapped ? rb : ra, other = swapped ? ra : rb;
        manifold->points[k] = (carom_point){{own.x, own.y},
                                            {other.x, other.y},
                                            separation(gap, mirror->slop, compression),
                                            (uint32_t)contact->hash};
    }
}

static bool note_bounce(const cpArbiter *arbiter, cpFloat bounce_speed)
{
    bool bounces = false;
    for (int k = 0; k < arbiter->count; k++) {
        struct cpContact *contact = &arbiter->contacts[k];
        const cpFloat approach = -normal_relative_velocity(arbiter->body_a, arbiter->body_b,
                                                           contact->r1, contact->r2, arbiter->n);
        contact->bounce = approach > bounce_speed ? arbiter->e * approach : 0;
        bounces |= contact->bounce > 0;
    }
    return bounces;
}

/* The warm start stays in the solver. Only a manifold that is added, as when its bodies wake, takes
 * it from the impulses that Chipmunk carries over. `manifold` is room to work in. */
static void meet_arbiter(struct mirror *mirror, cpArbiter *arbiter, carom_manifold *manifold)
{
    const carom_handle a = meet_body(mirror, arbiter->body_b)->handle;
    const carom_handle b = meet_body(mirror, arbiter->body_a)->handle;
    cpBody *blamed = is_fixed(arbiter->body_b) ? arbiter->body_a : arbiter->body_b;
    struct entry *entry = enrol(&mirror->arbiters, arbiter, false);
    const bool is_old = arbiter->state != CP_ARBITER_STATE_FIRST_COLLISION;
    const bool swapped = is_old && entry->a == b && entry->b == a;
    entry->is_met = true;
    entry->bounces = arbiter->e > 0 && note_bounce(arbiter, mirror->bounce_speed);
    describe_arbiter(mirror, arbiter, swapped, manifold);
    if (swapped || (is_old && entry->a == a && entry->b == b)) {
        CALL(mirror, blamed, carom_set_manifold, entry->handle, manifold);
        return;
    }
    carom_point_state warm[CP_MAX_CONTACTS_PER_ARBITER] = {0};
    for (int k = 0; k < arbiter->count; k++) {
        warm[k].warm_jn = mirror->added_share * arbiter->contacts[k].jnAcc;
        warm[k].warm_jt[0] = -mirror->added_share * arbiter->contacts[k].jtAcc;
    }
    if (entry->handle)
        CALL(mirror, blamed, carom_remove, entry->handle);
    CALL(mirror, blamed, carom_add_manifold, a, b, manifold, warm, &entry->handle);
    entry->a = a;
    entry->b = b;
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

/* Call it after the bodies are read, for it may change them. */
static void read_arbiter(const struct mirror *mirror, const struct entry *entry, int passes)
{
    cpArbiter *arbiter = entry->object;
    carom_point_state points[CP_MAX_CONTACTS_PER_ARBITER];
    if (cpveql(arbiter->n, cpvzero) || carom_get_manifold(mirror->solver, entry->handle, points))
        return;
    for (int k = 0; k < arbiter->count; k++) {
        arbiter->contacts[k].jnAcc = points[k].jn;
        arbiter->contacts[k].jtAcc = -points[k].jt[0];
    }
    if (!entry->bounces)
        return;
    if (arbiter->e > 1 || is_isolated(arbiter))
        complete_bounce(arbiter, passes);
    release_if_alone(arbiter->body_a, arbiter);
    release_if_alone(arbiter->body_b, arbiter);
}

#endif
