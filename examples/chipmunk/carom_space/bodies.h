/* What the solver holds of a space, and the bodies among it: those with a contact or a joint. */
#ifndef CAROM_SPACE_BODIES_H
#define CAROM_SPACE_BODIES_H

#include "roster.h"

struct mirror {
    carom_solver *solver;
    struct roster bodies, arbiters;
    carom_status status;
    cpBody *culprit;
    carom_body body; /* room to work in, since zeroing one costs more than filling it */

    /* What the space's settings come to in this step. */
    int substeps;
    cpFloat slop, bounce_speed;
    cpFloat warm_share;  /* of the previous step's impulse, in one sub-step of this */
    cpFloat added_share; /* in one of the solver's latest, which it scales a new warm start from */
    cpFloat compliance;  /* a contact spring's compression, for each unit of speed that it adds */
};

/* No call follows one that fails, so that its message lasts. */
#define CALL(mirror, body, function, ...)                                                          \
    do {                                                                                           \
        if (!(mirror)->status && ((mirror)->status = function((mirror)->solver, __VA_ARGS__)))     \
            (mirror)->culprit = (body);                                                            \
    } while (0)

static bool is_fixed(const cpBody *body)
{
    return body->m_inv == 0 && body->i_inv == 0;
}

static const carom_body *describe_body(struct mirror *mirror, const cpBody *body, cpVect v,
                                       cpFloat w, cpVect a, cpFloat alpha)
{
    carom_body *own = &mirror->body;
    own->size = sizeof *own;
    own->v[0] = v.x, own->v[1] = v.y, own->omega[0] = w;
    own->inv_mass = body->m_inv, own->inv_inertia[0] = body->i_inv;
    own->acceleration[0] = a.x, own->acceleration[1] = a.y, own->angular_acceleration[0] = alpha;
    return own;
}

static inline const struct entry *meet_body(struct mirror *mirror, cpBody *body)
{
    struct entry *entry = enrol(&mirror->bodies, body, is_fixed(body));
    if (entry->is_met)
        return entry;
    entry->is_met = true;
    entry->v = body->v;
    entry->w = body->w;
    if (!entry->handle)
        CALL(mirror, body, carom_add_body, describe_body(mirror, body, cpvzero, 0, cpvzero, 0),
             &entry->handle);
    return entry;
}

/* The acceleration is whatever the velocity function did, so gravity, damping and forces are its.
 */
static void set_body(struct mirror *mirror, const struct entry *entry, cpFloat rate)
{
    cpBody *body = entry->object;
    const cpVect v = entry->is_fixed ? body->v : entry->v;
    const cpFloat w = entry->is_fixed ? body->w : entry->w;
    describe_body(mirror, body, v, w, cpvmult(cpvsub(body->v, v), rate), (body->w - w) * rate);
    CALL(mirror, body, carom_set_body, entry->handle, &mirror->body);
}

/* Chipmunk moves a body when the next step begins, at its velocity plus its bias. So the bias is
 * what takes it to where the sub-steps did. A failed solve leaves the velocities as they came. */
static void read_body(const struct mirror *mirror, const struct entry *entry, cpFloat rate)
{
    cpBody *body = entry->object;
    carom_body_state_3d state;
    if (mirror->status) {
        body->v = entry->v;
        body->w = entry->w;
    } else if (!entry->is_fixed && !carom_get_body(mirror->solver, entry->handle, &state)) {
        body->v = cpv(state.v[0], state.v[1]);
        body->w = state.omega[0];
        body->v_bias = cpvsub(cpvmult(cpv(state.move[0], state.move[1]), rate), body->v);
        body->w_bias = state.turn[0] * rate - body->w;
    }
}

#endif
