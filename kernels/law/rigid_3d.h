/* The contact law in space, on the round Coulomb cone. docs/law.md derives it, in the
 * same letters. `form` is a constant in every caller, so spheres get the leaner code.
 *
 * Every exact kernel gives the same bits because it runs these operations in this order. */
#ifndef CAROM_KERNELS_LAW_RIGID_3D_H
#define CAROM_KERNELS_LAW_RIGID_3D_H

#include "vectors_3d.h"

/* If it has a tensor, i is the largest of that tensor's diagonal. */
struct body {
    struct vec3 v, w;
    vec m, i;
};

/* An impulse or a relative velocity: along the normal, and as a vector in the tangent plane. */
struct components {
    vec n;
    struct vec3 t;
};

/* Where a contact acts. Spheres have only the radii, and general contacts only the arms. */
struct geometry {
    struct vec3 n;
    vec ra, rb;
    struct vec3 arm_a, arm_b;
};

/* The inverse inertia of both bodies. General contacts only. */
struct tensors {
    struct tensor a, b;
};

/* A contact's constants for an update. */
struct masses {
    vec mn, mt, mu;
    struct vec3 coupling; /* the slip that a unit of Jn causes; general contacts only */
};

/* The update's fixed point needs the length to be 1 more nearly than a caller need give it. */
INLINE struct vec3 unit_normal(struct vec3 n)
{
    return times(vec_splat(1.0f) / vec_sqrt(inner(n, n)), n);
}

/* Until an update projects it, `t` keeps its part along the normal. */
INLINE struct components relative_velocity(enum form form, const struct geometry *c, struct body a,
                                           struct body b)
{
    const struct vec3 centres = minus(a.v, b.v);
    if (form == FORM_ROUND)
        return (struct components){
            inner(centres, c->n),
            plus(centres, cross(c->n, plus(times(c->ra, a.w), times(c->rb, b.w))))};
    const struct vec3 g = plus(centres, minus(cross(a.w, c->arm_a), cross(b.w, c->arm_b)));
    return (struct components){inner(g, c->n), g};
}

INLINE struct components sum(struct components a, struct components b)
{
    return (struct components){a.n + b.n, plus(a.t, b.t)};
}

INLINE struct components difference(struct components to, struct components from)
{
    return (struct components){to.n - from.n, minus(to.t, from.t)};
}

INLINE vec dot(struct components a, struct components b)
{
    return a.n * b.n + inner(a.t, b.t);
}

INLINE struct components scaled(vec factor, struct components x)
{
    return (struct components){factor * x.n, times(factor, x.t)};
}

INLINE struct components with_compliance(struct components u, vec compliance, struct components j)
{
    return sum(u, scaled(compliance, j));
}

/* The contact's inverse effective mass, in the axes of its normal and two tangents. */
struct stiffness {
    struct vec3 tangents[2];
    vec kn, c[2], k11, k22, k12;
    vec kt;    /* the larger eigenvalue of the tangents' block */
    mask live; /* something can move along the normal */
    mask has_one_freedom;
};

/* What one body's turning adds, as a tensor whose x is the normal. */
INLINE struct tensor turning_stiffness(struct vec3 arm, struct tensor inertia, struct vec3 n,
                                       const struct vec3 tangents[2])
{
    const struct vec3 x = cross(arm, n), y = cross(arm, tangents[0]), z = cross(arm, tangents[1]);
    const struct vec3 ix = tensor_times(inertia, x), iy = tensor_times(inertia, y);
    return (struct tensor){inner(x, ix), inner(y, iy), inner(z, tensor_times(inertia, z)),
                           inner(y, ix), inner(z, ix), inner(z, iy)};
}

/* Then only one of its eigenvalues is above rounding. */
INLINE mask has_rank_one(const struct stiffness *k)
{
    const vec s = vec_splat(1.0f) / (k->kn + k->k11 + k->k22);
    const vec x = s * k->kn, y = s * k->k11, z = s * k->k22;
    const struct vec3 others = times(s, (struct vec3){k->c[0], k->c[1], k->k12});
    return vec_less(x * (y + z) + y * z - inner(others, others), vec_splat(0x1p-16f));
}

INLINE vec larger_eigenvalue(vec k11, vec k22, vec k12)
{
    const vec half = vec_splat(0.5f);
    return half * (k11 + k22) + length_of((struct vec3){half * (k11 - k22), k12, vec_zero()});
}

/* From what each body's turning adds. The tangents are left to the caller. */
INLINE struct stiffness general_stiffness(const struct geometry *c, struct tensor ka,
                                          struct tensor kb, struct body a, struct body b,
                                          vec compliance)
{
    const vec zero = vec_zero(), m = linear_stiffness(a.m, b.m, compliance);
    /* A singular tensor's rounding could make these negative. */
    struct stiffness k = {.kn = m + vec_max(zero, ka.xx + kb.xx),
                          .k11 = m + vec_max(zero, ka.yy + kb.yy),
                          .k22 = m + vec_max(zero, ka.zz + kb.zz),
                          .c = {ka.xy + kb.xy, ka.xz + kb.xz},
                          .k12 = ka.yz + kb.yz};
    k.kt = larger_eigenvalue(k.k11, k.k22, k.k12);
    k.live = is_live(k.kn, k.kt);
    const mask pinned = k.has_one_freedom = vec_equal(m, zero);
    if (VEC_WIDTH > 1 && mask_all(vec_less(zero, m)))
        return k;
    /* Where neither centre can move, that rounding may be all there is. */
    const vec turning = a.i * inner(c->arm_a, c->arm_a) + b.i * inner(c->arm_b, c->arm_b);
    k.live = mask_and(k.live,
                      vec_at_most(vec_select(pinned, vec_splat(0x1p-16f) * turning, zero), k.kn));
    k.has_one_freedom = mask_and(pinned, has_rank_one(&k));
    return k;
}

INLINE struct stiffness stiffness_of(enum form form, const struct geometry *c,
                                     const struct tensors *inertia, struct body a, struct body b,
                                     vec compliance)
{
    if (form == FORM_ROUND) {
        const vec kn = linear_stiffness(a.m, b.m, compliance),
                  kt = kn + (a.i * c->ra * c->ra + b.i * c->rb * c->rb);
        return (struct stiffness){.kn = kn, .kt = kt, .live = is_live(kn, kt)};
    }
    struct vec3 tangents[2];
    tangents_of(c->n, tangents);
    struct stiffness k = general_stiffness(
        c, turning_stiffness(c->arm_a, inertia->a, c->n, tangents),
        turning_stiffness(c->arm_b, inertia->b, c->n, tangents), a, b, compliance);
    k.tangents[0] = tangents[0];
    k.tangents[1] = tangents[1];
    return k;
}

/* A hinged flap on a wall has one freedom. With friction its impulses would grow unbounded. */
INLINE struct masses masses_of(enum form form, const struct stiffness *k, vec friction)
{
    const vec zero = vec_zero(), one = vec_splat(1.0f);
    struct masses masses = {
        vec_select(k->live, one / k->kn, zero),
        vec_select(mask_and(k->live, vec_at_most(vec_splat(REAL_MIN), k->kt)), one / k->kt, zero),
        capped_friction(friction), vec3_zero()};
    if (form != FORM_ROUND) {
        masses.mu = vec_select(k->has_one_freedom, zero, masses.mu);
        masses.coupling = plus(times(k->c[0], k->tangents[0]), times(k->c[1], k->tangents[1]));
    }
    return masses;
}

/* u - g, from the relative velocity that the caller gave. */
INLINE struct components offsets_of(struct vec3 n, struct material material, struct vec3 surface,
                                    struct components g0, vec bounce_below)
{
    const mask bounce = bounces(material, g0.n, bounce_below);
    const vec beta = vec_select(bounce, material.tangential_restitution, vec_zero());
    return (struct components){normal_offset(material, bounce, g0.n),
                               tangential(minus(times(beta, g0.t), surface), n)};
}

/* No kick acts along an axis that cannot move. */
INLINE struct body kicked(struct body body, struct tensor inertia, struct vec3 kick,
                          struct vec3 kick_w)
{
    const vec zero = vec_zero();
    const struct vec3 turning = {vec_select(vec_less(zero, inertia.xx), kick_w.x, zero),
                                 vec_select(vec_less(zero, inertia.yy), kick_w.y, zero),
                                 vec_select(vec_less(zero, inertia.zz), kick_w.z, zero)};
    return (struct body){plus(body.v, vec3_select(vec_less(zero, body.m), kick, vec3_zero())),
                         plus(body.w, turning), body.m, body.i};
}

INLINE struct components warm_impulse(mask live, struct vec3 n, struct components given)
{
    return (struct components){vec_select(live, given.n, vec_zero()),
                               vec3_select(live, tangential(given.t, n), vec3_zero())};
}

/* The friction that would stop the slip. Projecting all of it keeps rounding from building up
 * along the normal. */
INLINE struct vec3 sticking_friction(struct vec3 n, vec mt, struct vec3 jt, struct vec3 slip)
{
    return tangential(minus(jt, times(mt, slip)), n);
}

/* An update has two halves. This one pushes just enough, and asks for the friction that sticks. */
INLINE struct components trial_impulse(enum form form, struct vec3 n, const struct masses *masses,
                                       struct components j, struct components u)
{
    const vec jn = vec_max(j.n - masses->mn * u.n, vec_zero());
    const struct vec3 slip =
        form == FORM_ROUND ? u.t : plus(u.t, times(jn - j.n, masses->coupling));
    return (struct components){jn, sticking_friction(n, masses->mt, j.t, slip)};
}

/* The velocity for which an update is the one of a contact that dilates. */
INLINE struct components dilated(struct vec3 n, const struct masses *masses, struct components j,
                                 struct components u, vec most)
{
    const struct vec3 friction = sticking_friction(n, masses->mt, j.t, u.t);
    return (struct components){u.n - dilation_of(j.n - masses->mn * u.n,
                                                 vec_sqrt(inner(friction, friction)), masses->mu,
                                                 masses->mn, masses->mt, most),
                               u.t};
}

INLINE struct components within_cone(struct components j, vec mu)
{
    return (struct components){j.n, times(share_within(j.t, mu * j.n), j.t)};
}

INLINE void apply_to_centres(struct vec3 p, struct body *a, struct body *b)
{
    a->v = plus(a->v, times(a->m, p));
    b->v = minus(b->v, times(b->m, p));
}

/* Of an impulse at the contact. For spheres it may leave out the part along the normal. */
INLINE void apply_moment(enum form form, const struct geometry *c, const struct tensors *inertia,
                         struct vec3 p, struct body *a, struct body *b)
{
    if (form == FORM_ROUND) {
        const struct vec3 moment = cross(p, c->n);
        a->w = plus(a->w, times(a->i * c->ra, moment));
        b->w = plus(b->w, times(b->i * c->rb, moment));
        return;
    }
    a->w = plus(a->w, tensor_times(inertia->a, cross(c->arm_a, p)));
    b->w = minus(b->w, tensor_times(inertia->b, cross(c->arm_b, p)));
}

INLINE void apply(enum form form, const struct geometry *c, const struct tensors *inertia,
                  struct components j, struct body *a, struct body *b)
{
    const struct vec3 p = plus(times(j.n, c->n), j.t);
    apply_to_centres(p, a, b);
    apply_moment(form, c, inertia, form == FORM_ROUND ? j.t : p, a, b);
}

struct correction {
    struct components impulse, velocity;
};

INLINE vec inverse_or_zero(vec mass)
{
    return vec_select(vec_less(vec_zero(), mass), vec_splat(1.0f) / mass, vec_zero());
}

/* What one more update would ask for. As in 2D it works in increments, and takes no velocity from
 * an impulse that may have underflowed. */
INLINE struct correction correction_of(enum form form, struct vec3 n, const struct masses *masses,
                                       struct components j, struct components u)
{
    const vec kn = inverse_or_zero(masses->mn), kt = inverse_or_zero(masses->mt);
    const vec dn = vec_max(-(masses->mn * u.n), -j.n);
    const struct vec3 slip =
        tangential(form == FORM_ROUND ? u.t : plus(u.t, times(dn, masses->coupling)), n);
    const struct vec3 stop = times(-masses->mt, slip), trial = plus(j.t, stop);
    const vec limit = masses->mu * (j.n + dn), share = share_within(trial, limit);
    const mask sticks = mask_and(vec_equal(share, vec_splat(1.0f)), vec_less(vec_zero(), limit));
    const struct vec3 dt = vec3_select(sticks, stop, minus(times(share, trial), j.t));
    return (struct correction){
        {dn, dt},
        {vec_max(-(kn * masses->mn * u.n), -(kn * j.n)),
         vec3_select(sticks, times(-(kt * masses->mt), slip), times(kt, dt))}};
}

INLINE vec residual_of(struct correction correction)
{
    return vec_max(vec_abs(correction.velocity.n), length_of(correction.velocity.t));
}

#endif
