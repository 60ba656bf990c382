/* What the plain loop keeps in 3D, and its calls on the law. Only plain.c includes it. */
#ifndef CAROM_BENCH_SUBJECTS_PLAIN_3D_H
#define CAROM_BENCH_SUBJECTS_PLAIN_3D_H

#include "kernels/isa/scalar.h"

#include "kernels/law/impact_3d.h"

#include <stddef.h>

struct plain_body {
    struct body motion;
    struct tensor inertia;
};

struct contact {
    struct vec3 n;
    float mn, mt, mu;
    struct components offsets;
    float arms[6]; /* or two radii */
    struct vec3 coupling;
};

enum {
    ROUND_BODY_BYTES = offsetof(struct plain_body, inertia),
    ROUND_CONTACT_BYTES = offsetof(struct contact, arms[2]),
    GENERAL_UPDATE_IS_EXACT = false
};

INLINE struct vec3 vec3_at(const float *x)
{
    return (struct vec3){x[0], x[1], x[2]};
}

INLINE struct contact geometry_of(enum form form, const float *n, const float *arms)
{
    struct contact c = {.n = unit_normal(vec3_at(n))};
    for (size_t k = 0; k < (form == FORM_ROUND ? 2 : 6); k++)
        c.arms[k] = arms[k];
    return c;
}

INLINE struct geometry geometry_in(enum form form, const struct contact *c)
{
    return form == FORM_ROUND
               ? (struct geometry){c->n, .ra = c->arms[0], .rb = c->arms[1]}
               : (struct geometry){c->n, .arm_a = vec3_at(c->arms), .arm_b = vec3_at(c->arms + 3)};
}

INLINE struct masses masses_in(enum form form, const struct contact *c)
{
    return (struct masses){c->mn, c->mt, c->mu, form == FORM_ROUND ? vec3_zero() : c->coupling};
}

INLINE struct tensor inertia_of(enum form form, const struct plain_body *body)
{
    const float i = body->motion.i;
    return form == FORM_ROUND ? (struct tensor){i, i, i, 0, 0, 0} : body->inertia;
}

INLINE struct components velocity_at(enum form form, const struct contact *c,
                                     const struct plain_body *a, const struct plain_body *b)
{
    const struct geometry geometry = geometry_in(form, c);
    return relative_velocity(form, &geometry, a->motion, b->motion);
}

INLINE struct components formal_velocity(const struct contact *c, struct components g)
{
    return sum(g, c->offsets);
}

INLINE struct stiffness prepare(enum form form, struct contact *c, const struct plain_body *a,
                                const struct plain_body *b, struct material material,
                                float compliance, struct components g, float bounce_below,
                                bool simple)
{
    const struct geometry geometry = geometry_in(form, c);
    const struct tensors inertia = {inertia_of(form, a), inertia_of(form, b)};
    const struct stiffness k =
        stiffness_of(form, &geometry, &inertia, a->motion, b->motion, compliance);
    const struct masses masses = masses_of(form, &k, material.friction);
    c->mn = masses.mn;
    c->mt = masses.mt;
    c->mu = masses.mu;
    c->coupling = masses.coupling;
    c->offsets = simple ? (struct components){material.restitution * g.n, {-0.0f, -0.0f, -0.0f}}
                        : offsets_of(c->n, material, vec3_zero(), g, bounce_below);
    return k;
}

INLINE struct components usable_impulse(const struct contact *c, const struct stiffness *k,
                                        struct components given)
{
    return warm_impulse(k->live, c->n, given);
}

INLINE void drive(struct contact *c, const float *surface)
{
    c->offsets.t = minus(c->offsets.t, tangential(vec3_at(surface), c->n));
}

INLINE void kick(enum form form, struct plain_body *body, const float *by)
{
    body->motion = kicked(body->motion, inertia_of(form, body), vec3_at(by), vec3_at(by + 3));
}

INLINE void push(enum form form, const struct contact *c, struct components j,
                 struct plain_body *first, struct plain_body *second)
{
    const struct geometry geometry = geometry_in(form, c);
    const struct tensors inertia = {inertia_of(form, first), inertia_of(form, second)};
    struct body a = first->motion, b = second->motion;
    apply(form, &geometry, &inertia, j, &a, &b);
    first->motion.v = a.v;
    first->motion.w = a.w;
    second->motion.v = b.v;
    second->motion.w = b.w;
}

/* Each contact waits for the one before, and the law's scaling would lengthen that wait. So it is
 * skipped for a length that is safe to square, by a branch that is always foreseen. */
INLINE struct components next_impulse(enum form form, const struct contact *c, struct components j,
                                      struct components u)
{
    const struct masses masses = masses_in(form, c);
    const struct components trial = trial_impulse(form, c->n, &masses, j, u);
    const float squared = inner(trial.t, trial.t);
    if (__builtin_expect(!(squared > 0x1p-100f && squared < 0x1p100f), false))
        return within_cone(trial, c->mu);
    return (struct components){trial.n,
                               times(vec_min(c->mu * trial.n / vec_sqrt(squared), 1), trial.t)};
}

INLINE struct components lone_impulse(enum form form, const struct contact *c,
                                      const struct stiffness *k, struct components g)
{
    const struct masses masses = masses_in(form, c);
    const struct components u = formal_velocity(c, g);
    return form == FORM_ROUND ? next_impulse(form, c, (struct components){0, vec3_zero()}, u)
                              : impact_impulse(k, &masses, u);
}

INLINE float residual_at(enum form form, const struct contact *c, struct components j,
                         struct components u, float compliance, const struct plain_body *a,
                         const struct plain_body *b)
{
    (void)compliance, (void)a, (void)b;
    const struct masses masses = masses_in(form, c);
    return residual_of(correction_of(form, c->n, &masses, j, u));
}

#endif
