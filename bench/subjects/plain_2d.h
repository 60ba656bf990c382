/* What the plain loop keeps in 2D, and its calls on the law. Only plain.c includes it. */
#ifndef CAROM_BENCH_SUBJECTS_PLAIN_2D_H
#define CAROM_BENCH_SUBJECTS_PLAIN_2D_H

#include "kernels/isa/scalar.h"

#include "kernels/law/rigid_2d.h"

#include <stddef.h>

struct plain_body {
    struct body motion;
    float i;
};

enum {
    ROUND_BODY_BYTES = sizeof(struct plain_body),
    ROUND_CONTACT_BYTES = offsetof(struct contact, an),
    GENERAL_UPDATE_IS_EXACT = true
};

INLINE struct contact geometry_of(enum form form, const float *n, const float *arms)
{
    return form == FORM_ROUND ? round_geometry(n[0], n[1], arms[0], arms[1])
                              : general_geometry(n[0], n[1], arms[0], arms[1], arms[2], arms[3]);
}

INLINE struct components velocity_at(enum form form, const struct contact *c,
                                     const struct plain_body *a, const struct plain_body *b)
{
    return relative_velocity(form, c, a->motion, b->motion);
}

INLINE struct stiffness prepare(enum form form, struct contact *c, const struct plain_body *a,
                                const struct plain_body *b, struct material material,
                                float compliance, struct components g, float bounce_below,
                                bool simple)
{
    const struct stiffness k =
        set_masses(form, c, a->motion.m, a->i, b->motion.m, b->i, material.friction, compliance);
    set_offsets(c, material, g, bounce_below, simple);
    return k;
}

INLINE struct components usable_impulse(const struct contact *c, const struct stiffness *k,
                                        struct components given)
{
    (void)c;
    return warm_impulse(*k, given);
}

INLINE void drive(struct contact *c, const float *surface)
{
    drive_surface(c, surface[0]);
}

INLINE void kick(enum form form, struct plain_body *body, const float *by)
{
    (void)form;
    body->motion = kicked(body->motion, body->i, by[0], by[1], by[2]);
}

INLINE void set_velocity(struct plain_body *body, struct body motion)
{
    body->motion.vx = motion.vx;
    body->motion.vy = motion.vy;
    body->motion.w = motion.w;
}

INLINE void push(enum form form, const struct contact *c, struct components j,
                 struct plain_body *first, struct plain_body *second)
{
    struct body a = first->motion, b = second->motion;
    apply(form, c, j, &a, &b);
    set_velocity(first, a);
    set_velocity(second, b);
}

INLINE struct components next_impulse(enum form form, const struct contact *c, struct components j,
                                      struct components u)
{
    return resolve(form, c, j, u);
}

INLINE struct components lone_impulse(enum form form, const struct contact *c,
                                      const struct stiffness *k, struct components g)
{
    (void)k;
    return next_impulse(form, c, (struct components){0, 0}, formal_velocity(c, g));
}

INLINE float residual_at(enum form form, const struct contact *c, struct components j,
                         struct components u, float compliance, const struct plain_body *a,
                         const struct plain_body *b)
{
    return residual_of(
        correction_of(form, c, j, u, stiffness_between(form, c, a->motion, b->motion, compliance)));
}

#endif
