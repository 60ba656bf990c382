/* The soft law in space: what it adds to the law along the normal, and to the rigid law's cone. */
#ifndef CAROM_KERNELS_LAW_SOFT_3D_H
#define CAROM_KERNELS_LAW_SOFT_3D_H

#include "rigid_3d.h"
#include "soft.h"

/* One number, for the reason that kt is. It is no less than the largest eigenvalue of both tensors'
 * sum, and equals it for spheres and for hinges. */
INLINE vec rolling_stiffness(enum form form, const struct tensors *inertia, struct body a,
                             struct body b)
{
    if (form == FORM_ROUND)
        return a.i + b.i;
    const struct tensor *p = &inertia->a, *q = &inertia->b;
    const struct vec3 diagonal = {p->xx + q->xx, p->yy + q->yy, p->zz + q->zz};
    const vec mean = sum_of(diagonal) / vec_splat(3.0f);
    const vec on = length_of(minus(diagonal, (struct vec3){mean, mean, mean})),
              off = length_of((struct vec3){p->xy + q->xy, p->xz + q->xz, p->yz + q->yz});
    return mean +
           vec_sqrt(vec_splat(2.0f) / vec_splat(3.0f)) * length_of((struct vec3){on, off, off});
}

/* Stops the relative spin, about the normal too, if `limit` allows. */
INLINE struct vec3 rolling_impulse(struct vec3 jr, vec mass, struct vec3 spin, vec limit)
{
    const struct vec3 trial = minus(jr, times(mass, spin));
    return times(share_within(trial, limit), trial);
}

INLINE void apply_rolling(enum form form, const struct tensors *inertia, struct vec3 jr,
                          struct body *a, struct body *b)
{
    a->w = plus(a->w, form == FORM_ROUND ? times(a->i, jr) : tensor_times(inertia->a, jr));
    b->w = minus(b->w, form == FORM_ROUND ? times(b->i, jr) : tensor_times(inertia->b, jr));
}

#endif
