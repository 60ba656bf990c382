/* The exact impulse of one general contact in space, which repeating the update may never reach.
 *
 * With un = 0, the normal impulse is Jn = p - rho.Jt and the slip is q + S*Jt. A slip that opposes
 * the friction is -lambda*Jt, so each lambda gives one Jt. That is 0 for an infinite lambda, and
 * sticks at 0. If sticking lies outside the cone, some lambda between puts Jt on it, and bisection
 * cannot miss that. */
#ifndef CAROM_KERNELS_LAW_IMPACT_3D_H
#define CAROM_KERNELS_LAW_IMPACT_3D_H

#include "rigid_3d.h"

/* S is in units of kt, and q and p are scaled alike as impulses. */
struct slip_problem {
    vec s11, s22, s12, q[2], rho[2], p, mu;
};

/* Jt is `along` over `determinant`. */
struct friction {
    vec along[2], determinant;
};

/* For lambda = (1 - t)/t. */
INLINE struct friction friction_at(const struct slip_problem *s, vec t)
{
    const vec rest = vec_splat(1.0f) - t;
    const vec m11 = t * s->s11 + rest, m22 = t * s->s22 + rest, m12 = t * s->s12;
    return (struct friction){
        {t * (m12 * s->q[1] - m22 * s->q[0]), t * (m12 * s->q[0] - m11 * s->q[1])},
        vec_max(m11 * m22 - m12 * m12, vec_splat(REAL_EPSILON * REAL_EPSILON))};
}

INLINE mask is_in_cone(const struct slip_problem *s, struct friction j)
{
    const vec limit =
        s->mu * (s->p * j.determinant - (s->rho[0] * j.along[0] + s->rho[1] * j.along[1]));
    return mask_and(vec_less(vec_zero(), limit),
                    vec_at_most(j.along[0] * j.along[0] + j.along[1] * j.along[1], limit * limit));
}

/* The friction that sticks, or else the first that lies outside the cone. */
INLINE struct friction friction_to_cut(const struct slip_problem *s)
{
    vec t = vec_splat(1.0f), step = vec_splat(0.5f);
    const mask sticks = is_in_cone(s, friction_at(s, t));
    const int halvings = mask_all(sticks) ? 0 : BY_PRECISION(FLT_MANT_DIG, DBL_MANT_DIG);
#pragma GCC unroll 1
    for (int k = 0; k < halvings; k++) {
        t = vec_select(is_in_cone(s, friction_at(s, t - step)), t, t - step);
        step = vec_splat(0.5f) * step;
    }
    return friction_at(s, vec_select(sticks, vec_splat(1.0f), t));
}

/* `u` is the formal velocity before any impulse. */
INLINE struct components impact_impulse(const struct stiffness *k, const struct masses *masses,
                                        struct components u)
{
    const vec zero = vec_zero(), mt = masses->mt, p = vec_max(-(masses->mn * u.n), zero);
    const vec rho[2] = {masses->mn * k->c[0], masses->mn * k->c[1]};
    const struct vec3 impulses = {mt * (inner(u.t, k->tangents[0]) + k->c[0] * p),
                                  mt * (inner(u.t, k->tangents[1]) + k->c[1] * p), zero};
    const vec scale = scale_for(impulses);
    const struct slip_problem problem = {mt * (k->k11 - rho[0] * k->c[0]),
                                         mt * (k->k22 - rho[1] * k->c[1]),
                                         mt * (k->k12 - rho[0] * k->c[1]),
                                         {scale * impulses.x, scale * impulses.y},
                                         {rho[0], rho[1]},
                                         vec_min(scale * p, vec_splat(0x1p80f)),
                                         masses->mu};
    const struct friction found = friction_to_cut(&problem);
    const struct vec3 jt = times(vec_splat(1.0f) / found.determinant / scale,
                                 (struct vec3){found.along[0], found.along[1], zero});
    /* Along that direction it is the law of the plane, and so ends exactly on the cone. */
    const vec lift = rho[0] * jt.x + rho[1] * jt.y;
    const vec length = length_of(jt), room = vec_max(length + masses->mu * lift, zero);
    const vec share = vec_select(vec_less(zero, masses->mu * p),
                                 vec_min(masses->mu * p / room, vec_splat(1.0f)), zero);
    /* At a very high friction the difference loses its digits. The maximum drops the NaN of 0/0. */
    return (struct components){
        vec_max(share * length / masses->mu, vec_max(p - share * lift, zero)),
        plus(times(share * jt.x, k->tangents[0]), times(share * jt.y, k->tangents[1]))};
}

#endif
