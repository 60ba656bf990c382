/* What the contact law has in 2D and in 3D alike. */
#ifndef CAROM_KERNELS_LAW_COMMON_H
#define CAROM_KERNELS_LAW_COMMON_H

#include "../form.h"
#include "../real.h"

struct material {
    vec friction, restitution, tangential_restitution, bias;
};

INLINE vec vec_zero(void)
{
    return vec_splat(0.0f);
}

INLINE vec vec_clamp(vec x, vec low, vec high)
{
    return vec_min(vec_max(x, low), high);
}

/* Adding -0 changes nothing, and so costs nothing. */
INLINE vec no_compliance(void)
{
    return vec_splat(-0.0f);
}

/* The part of a contact's stiffness that is the same along every axis. */
INLINE vec linear_stiffness(vec ma, vec mb, vec compliance)
{
    return (ma + mb) + compliance;
}

/* Something can move or yield along the normal. */
INLINE mask is_live(vec kn, vec kt)
{
    return vec_at_most(vec_max(kt * vec_splat(0x1p-36f), vec_splat(REAL_MIN)), kn);
}

INLINE vec capped_friction(vec friction)
{
    return vec_min(friction, vec_splat(0x1p40f));
}

INLINE mask bounces(struct material material, vec gn0, vec bounce_below)
{
    const vec zero = vec_zero();
    mask gap_closes =
        mask_and(vec_less(zero, material.restitution), vec_less(gn0 + material.bias, zero));
    return mask_and(vec_less(gn0, bounce_below),
                    mask_or(vec_at_most(material.bias, zero), gap_closes));
}

/* un - gn. Bounce and bias are never added, for that would eat or feed the bounce. */
INLINE vec normal_offset(struct material material, mask bounce, vec gn0)
{
    const vec bias = material.bias, rebound = material.restitution * gn0;
    return vec_select(
        bounce, vec_select(vec_less(bias, vec_zero()), vec_min(rebound, bias), rebound), bias);
}

/* How fast a contact opens if it does so at mu times its slip, but no faster than `most`. The other
 * two are the impulses that would make it stick. The maximum drops the NaN of 0/0. */
INLINE vec dilation_of(vec push, vec friction, vec mu, vec mn, vec mt, vec most)
{
    return vec_min(vec_max(mu * (friction - mu * push) / (mt + mu * mu * mn), vec_zero()), most);
}

/* Results are stored this way, so that no shortcut can show in the sign of a zero. */
INLINE vec without_negative_zero(vec x)
{
    return x + vec_zero();
}

#endif
