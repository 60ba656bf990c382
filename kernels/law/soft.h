/* The soft law of a sub-step along the normal, where 2D and 3D are alike. docs/stepping.md derives
 * it, in the same letters. */
#ifndef CAROM_KERNELS_LAW_SOFT_H
#define CAROM_KERNELS_LAW_SOFT_H

#include "common.h"

/* A spring and damper, as one sub-step feels them. */
struct spring {
    vec soft, rate; /* the rate is already times `soft` */
};

/* The terms that do not wait for gn come first. The leak of the derivation is 1 - soft. */
INLINE vec pushing_impulse(vec jn, vec mn, vec gn, vec s, struct spring spring, vec inverse_h,
                           vec push_speed)
{
    mask open = vec_less(vec_zero(), s);
    vec scale = vec_select(open, vec_splat(1.0f), spring.soft);
    vec bias = vec_max(s * vec_select(open, inverse_h, spring.rate), -push_speed);
    return vec_max((scale * jn - mn * bias) - (scale * mn) * gn, vec_zero());
}

/* Holds gn at `-offset` or above: the gap's own speed, or the rebound. */
INLINE vec rigid_impulse(vec jn, vec mn, vec gn, vec offset)
{
    return vec_max((jn - mn * offset) - mn * gn, vec_zero());
}

INLINE vec relaxing_impulse(vec jn, vec mn, vec gn, vec s, vec inverse_h)
{
    return rigid_impulse(jn, mn, gn, vec_max(s, vec_zero()) * inverse_h);
}

/* Below 0 at a contact that is to bounce if it takes an impulse, and otherwise 0. */
INLINE vec rebound_offset(vec restitution, vec gn0, vec bounce_speed)
{
    return vec_select(vec_less(gn0, -bounce_speed), restitution * gn0, vec_zero());
}

#endif
