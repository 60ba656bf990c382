/* Bodies and contacts in the plane, from the caller's rows and from the network. `k` is a row. */
#ifndef CAROM_KERNELS_MODEL_INPUTS_2D_H
#define CAROM_KERNELS_MODEL_INPUTS_2D_H

#include "../law/rigid_2d.h"
#include "inputs.h"

/* A contact's bodies, as the caller gave them. */
struct given_ends {
    struct body a, b;
    vec ia, ib;
};

INLINE struct body body_of(const struct quad quads[BODY_QUADS])
{
    return (struct body){quads->x, quads->y, quads->z, quads->w};
}

INLINE struct quad quad_of(struct body body, size_t quad)
{
    (void)quad;
    return (struct quad){body.vx, body.vy, body.w, body.m};
}

INLINE struct body gather_body(struct slots at, const real *quads, size_t end)
{
    const struct quad q = gather_end(at, quads, end);
    return body_of(&q);
}

INLINE struct given_ends gather_given_ends(struct slots at)
{
    const struct network *net = at.net;
    const struct quad a = gather_end(at, net->initial, END_A),
                      b = gather_end(at, net->initial, END_B);
    return (struct given_ends){{a.x, a.y, a.z, gather_end(at, net->state, END_A).w},
                               {b.x, b.y, b.z, gather_end(at, net->state, END_B).w},
                               a.w,
                               b.w};
}

INLINE struct body read_body(const real *const *in, size_t k)
{
    return (struct body){input(in, BODY_VX, k), input(in, BODY_VY, k), input(in, BODY_OMEGA, k),
                         input(in, BODY_INV_MASS, k)};
}

INLINE struct body with_kick(struct body body, const real *const *in, size_t k, real share)
{
    return kicked(body, input(in, BODY_INV_INERTIA, k), input(in, BODY_KICK_X, k) * share,
                  input(in, BODY_KICK_Y, k) * share, input(in, BODY_KICK_OMEGA, k) * share);
}

INLINE struct body read_kicked_body(const real *const *in, size_t k, real share)
{
    return with_kick(read_body(in, k), in, k, share);
}

/* Puts the rows from `k` in the network, with these velocities, and says which of them are in
 * range. A body has its inverse inertia only where it `turns`. */
INLINE mask file_bodies(const struct network *net, const real *const *in, size_t k,
                        const uint32_t *bodies, struct body given, struct body moved, mask turns,
                        bool steps)
{
    const mask good =
        mask_and(masses_are_good(in, k),
                 mask_and(three_are_finite(in, BODY_VX, k), three_are_finite(in, BODY_KICK_X, k)));
    const vec zero = vec_zero(), i = vec_select(turns, input(in, BODY_INV_INERTIA, k), zero);
    vec_scatter(net->initial, bodies, 1, (struct quad){given.vx, given.vy, given.w, i});
    vec_scatter(net->state, bodies, 1, quad_of(moved, 0));
    if (steps)
        vec_scatter(net->moves, bodies, 1, (struct quad){zero, zero, zero, i});
    return good;
}

INLINE struct contact read_geometry(const real *const *in, size_t k)
{
    vec nx = input(in, CONTACT_NX, k), ny = input(in, CONTACT_NY, k);
    if (FORM == FORM_ROUND)
        return round_geometry(nx, ny, input(in, CONTACT_RA, k), input(in, CONTACT_RB, k));
    return general_geometry(nx, ny, input(in, CONTACT_RAX, k), input(in, CONTACT_RAY, k),
                            input(in, CONTACT_RBX, k), input(in, CONTACT_RBY, k));
}

INLINE vec normal_squared(const struct contact *c)
{
    return c->nx * c->nx + c->ny * c->ny;
}

/* The normal and the two tangent arms come first. */
INLINE struct contact filed_geometry(const struct quad *filed, size_t normal_arms)
{
    const struct quad g = filed[FILED_GEOMETRY], arms = FORM == FORM_ROUND ? g : filed[normal_arms];
    return (struct contact){.nx = g.x, .ny = g.y, .at = g.z, .bt = g.w, .an = arms.x, .bn = arms.y};
}

/* Not finite if setting a contact up overflowed. A round contact's kn is part of its kt. */
INLINE vec overflow_witness(struct stiffness k, struct components g0)
{
    return (FORM == FORM_ROUND ? k.kt : k.kn + k.kt) + (g0.n + g0.t);
}

INLINE struct components read_warm_start(const real *const *in, size_t k)
{
    return (struct components){input(in, CONTACT_JN, k), input(in, CONTACT_JT, k)};
}

INLINE mask warm_start_is_good(struct components j)
{
    return mask_and(is_finite_not_negative(j.n), is_finite(j.t));
}

#endif
