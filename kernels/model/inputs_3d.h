/* Bodies and contacts in space, from the caller's rows and from the network. `k` is a row. */
#ifndef CAROM_KERNELS_MODEL_INPUTS_3D_H
#define CAROM_KERNELS_MODEL_INPUTS_3D_H

#include "../law/rigid_3d.h"
#include "inputs.h"

/* A contact's bodies, as the caller gave them. */
struct given_ends {
    struct body a, b;
    struct tensors inertia;
};

INLINE struct vec3 vec3_of(struct quad q)
{
    return (struct vec3){q.x, q.y, q.z};
}

INLINE struct quad quad_with(struct vec3 a, vec last)
{
    return (struct quad){a.x, a.y, a.z, last};
}

INLINE struct body body_of(const struct quad quads[BODY_QUADS])
{
    return (struct body){vec3_of(quads[0]), vec3_of(quads[1]), quads[0].w, quads[1].w};
}

INLINE struct quad quad_of(struct body body, size_t quad)
{
    return quad == 0 ? quad_with(body.v, body.m) : quad_with(body.w, body.i);
}

INLINE struct body gather_body(struct slots at, const real *quads, size_t end)
{
    return body_of((struct quad[]){gather_end(at, quads, end), gather_end(at, quads + QUAD, end)});
}

INLINE struct tensor gather_tensor(struct slots at, size_t end)
{
    const struct body q = gather_body(at, at.net->tensors, end);
    return (struct tensor){q.v.x, q.v.y, q.v.z, q.w.x, q.w.y, q.w.z};
}

INLINE struct given_ends gather_given_ends(struct slots at)
{
    struct given_ends ends = {.a = gather_body(at, at.net->initial, END_A),
                              .b = gather_body(at, at.net->initial, END_B)};
    if (FORM != FORM_ROUND)
        ends.inertia = (struct tensors){gather_tensor(at, END_A), gather_tensor(at, END_B)};
    return ends;
}

/* Of a vector whose x and y are columns of the plane too. */
INLINE struct vec3 input_with_z(const real *const *in, int x, int z, size_t k)
{
    return (struct vec3){input(in, x, k), input(in, x + 1, k), input(in, z, k)};
}

INLINE struct vec3 input_vector(const real *const *in, int x, size_t k)
{
    return input_with_z(in, x, x + 2, k);
}

INLINE mask vec3_is_finite(struct vec3 a)
{
    return mask_and(is_finite(a.x), mask_and(is_finite(a.y), is_finite(a.z)));
}

INLINE struct body read_body(const real *const *in, size_t k)
{
    return (struct body){input_with_z(in, BODY_VX, BODY_VZ, k), input_vector(in, BODY_OMEGA_X, k),
                         input(in, BODY_INV_MASS, k), input(in, BODY_INV_INERTIA, k)};
}

INLINE struct tensor read_tensor(const real *const *in, size_t k)
{
    const struct vec3 on = input_vector(in, BODY_INV_INERTIA_XX, k),
                      off = input_vector(in, BODY_INV_INERTIA_XY, k);
    return (struct tensor){on.x, on.y, on.z, off.x, off.y, off.z};
}

INLINE struct body with_kick(struct body body, const real *const *in, size_t k, real share)
{
    return kicked(body, read_tensor(in, k),
                  times(vec_splat(share), input_with_z(in, BODY_KICK_X, BODY_KICK_Z, k)),
                  times(vec_splat(share), input_vector(in, BODY_KICK_OMEGA_X, k)));
}

INLINE struct body read_kicked_body(const real *const *in, size_t k, real share)
{
    return with_kick(read_body(in, k), in, k, share);
}

INLINE mask body_is_good(const real *const *in, size_t k)
{
    const struct body body = read_body(in, k);
    return mask_and(
        mask_and(masses_are_good(in, k), mask_and(vec3_is_finite(body.v), vec3_is_finite(body.w))),
        mask_and(vec3_is_finite(input_with_z(in, BODY_KICK_X, BODY_KICK_Z, k)),
                 three_are_finite(in, BODY_KICK_OMEGA_X, k)));
}

/* Positive semi-definite, by the pivots of Cholesky's method. The slack on the diagonal lets a
 * singular tensor through that was rounded to six digits. */
INLINE mask tensor_is_good(const real *const *in, size_t k)
{
    const vec zero = vec_zero(), largest = input(in, BODY_INV_INERTIA, k);
    const mask turns = vec_less(zero, largest);
    const vec scale = vec_select(turns, vec_splat(1.0f) / largest, vec_splat(REAL_MAX));
    const vec slack = vec_splat(0x1p-16f);
    const struct vec3 on = times(scale, input_vector(in, BODY_INV_INERTIA_XX, k)),
                      off = times(scale, input_vector(in, BODY_INV_INERTIA_XY, k));
    const vec first = on.x + slack, y = off.x / first, z = off.y / first;
    const vec second = (on.y + slack) - y * off.x, yz = off.z - y * off.y;
    const vec third = ((on.z + slack) - z * off.y) - yz * yz / second;
    return mask_and(vec_less(zero, first), mask_and(vec_less(zero, second), vec_less(zero, third)));
}

INLINE void scatter_rows(real *quads, const uint32_t *bodies, struct body body)
{
    vec_scatter(quads, bodies, 1, quad_of(body, 0));
    vec_scatter(quads + QUAD, bodies, 1, quad_of(body, 1));
}

/* Puts the rows from `k` in the network, with these velocities, and says which of them are in
 * range. A body has its inverse inertia only where it `turns`. */
INLINE mask file_bodies(const struct network *net, const real *const *in, size_t k,
                        const uint32_t *bodies, struct body given, struct body moved, mask turns,
                        bool steps)
{
    scatter_rows(net->initial, bodies, given);
    scatter_rows(net->state, bodies, moved);
    if (steps)
        scatter_rows(net->moves, bodies, (struct body){.m = given.m, .i = given.i});
    if (!net->tensors)
        return body_is_good(in, k);
    scatter_rows(
        net->tensors, bodies,
        (struct body){
            .v = vec3_select(turns, input_vector(in, BODY_INV_INERTIA_XX, k), vec3_zero()),
            .w = vec3_select(turns, input_vector(in, BODY_INV_INERTIA_XY, k), vec3_zero())});
    return mask_and(body_is_good(in, k), tensor_is_good(in, k));
}

INLINE vec normal_squared(const real *const *in, size_t k)
{
    const struct vec3 n = input_with_z(in, CONTACT_NX, CONTACT_NZ, k);
    return inner(n, n);
}

/* Spheres that have tensors are general contacts, whose arms come from their radii. */
INLINE struct geometry read_geometry(const real *const *in, size_t k)
{
    struct geometry c = {.n = unit_normal(input_with_z(in, CONTACT_NX, CONTACT_NZ, k)),
                         .ra = input(in, CONTACT_RA, k),
                         .rb = input(in, CONTACT_RB, k)};
    if (FORM != FORM_ROUND) {
        c.arm_a = minus(input_with_z(in, CONTACT_RAX, CONTACT_RAZ, k), times(c.ra, c.n));
        c.arm_b = plus(input_with_z(in, CONTACT_RBX, CONTACT_RBZ, k), times(c.rb, c.n));
    }
    return c;
}

/* Not finite if setting a contact up overflowed. */
INLINE vec overflow_witness(const struct stiffness *k, struct components g0)
{
    return (k->kn + k->kt) + (g0.n + sum_of(g0.t));
}

INLINE struct components read_warm_start(const real *const *in, size_t k)
{
    return (struct components){input(in, CONTACT_JN, k), input_vector(in, CONTACT_JT_X, k)};
}

INLINE mask warm_start_is_good(struct components j)
{
    return mask_and(is_finite_not_negative(j.n), vec3_is_finite(j.t));
}

#endif
