/* The soft law of a sub-step along the normal, where 2D and 3D are alike. docs/law.md derives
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

/* Restitution acts only where bodies approach or part fast enough. */
INLINE vec acting_restitution(vec restitution, vec gn0, vec bounce_speed, mask live)
{
    return vec_select(mask_and(live, vec_less(bounce_speed, vec_abs(gn0))), restitution,
                      vec_zero());
}

/* Whether a contact bounces. One corner of a face may be spared any impulse by the others, so it is
 * enough that its gap would close within a sub-step. */
INLINE mask meets_fast(vec e, vec gn0, vec total_jn, vec s, vec h)
{
    const vec zero = vec_zero();
    return mask_and(mask_and(vec_less(zero, e), vec_less(gn0, zero)),
                    mask_or(vec_less(zero, total_jn), vec_less(s + h * gn0, zero)));
}

/* After a fall from the gap s0 to s, under a kick of `a` in each sub-step. Such sub-steps keep
 * (gn + a/2)^2 - 2*(a/h)*s as it is. */
INLINE vec impact_speed(vec gn0, vec a, vec s0, vec s, vec inverse_h)
{
    const vec u = gn0 + vec_splat(0.5f) * a;
    /* Taken as a ratio, for the square of a speed may overflow. */
    const vec fall = (vec_splat(2.0f) * a / gn0) * ((s0 - s) * inverse_h / gn0), own = u / gn0;
    return vec_abs(gn0) * vec_sqrt(vec_max(own * own - fall, vec_zero()));
}

/* un - gn in the bounce, at a contact that bounces. */
INLINE vec rebound_offset(vec e, vec speed, vec a)
{
    return vec_splat(0.5f) * a - e * speed;
}

/* And at any other. A gap that only this step's impulses opened does not count. One that was
 * parting fast follows Moreau's rule, without which a body between walls has no answer. */
INLINE vec resting_offset(vec e, vec gn0, vec s0, vec s, vec dt, vec inverse_h)
{
    const vec zero = vec_zero(), gap = vec_min(s, s0 + vec_max(gn0, zero) * dt);
    return vec_max(vec_max(gap, zero) * inverse_h, e * gn0);
}

#endif
