/* Vectors and symmetric tensors in space, with a contact in each lane. */
#ifndef CAROM_KERNELS_LAW_VECTORS_3D_H
#define CAROM_KERNELS_LAW_VECTORS_3D_H

#include "common.h"

struct vec3 {
    vec x, y, z;
};

struct tensor {
    vec xx, yy, zz, xy, xz, yz;
};

INLINE struct vec3 vec3_zero(void)
{
    return (struct vec3){vec_zero(), vec_zero(), vec_zero()};
}

INLINE struct vec3 plus(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

INLINE struct vec3 minus(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE struct vec3 times(vec factor, struct vec3 a)
{
    return (struct vec3){factor * a.x, factor * a.y, factor * a.z};
}

INLINE vec inner(struct vec3 a, struct vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE struct vec3 cross(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

INLINE struct vec3 tensor_times(struct tensor t, struct vec3 a)
{
    return (struct vec3){t.xx * a.x + t.xy * a.y + t.xz * a.z, t.xy * a.x + t.yy * a.y + t.yz * a.z,
                         t.xz * a.x + t.yz * a.y + t.zz * a.z};
}

INLINE struct vec3 vec3_select(mask m, struct vec3 yes, struct vec3 no)
{
    return (struct vec3){vec_select(m, yes.x, no.x), vec_select(m, yes.y, no.y),
                         vec_select(m, yes.z, no.z)};
}

INLINE vec sum_of(struct vec3 a)
{
    return a.x + a.y + a.z;
}

/* The part in the plane whose unit normal is n. */
INLINE struct vec3 tangential(struct vec3 a, struct vec3 n)
{
    return minus(a, times(inner(a, n), n));
}

/* A power of two that brings the vector near length 1. Scaling by it is exact, and the squares then
 * neither overflow nor vanish. */
INLINE vec scale_for(struct vec3 a)
{
    return vec_inverse_binade(
        vec_max(vec_max(vec_abs(a.x), vec_abs(a.y)), vec_max(vec_abs(a.z), vec_splat(REAL_MIN))));
}

INLINE vec scaled_length(struct vec3 a, vec scale)
{
    const struct vec3 scaled = times(scale, a);
    return vec_sqrt(inner(scaled, scaled));
}

INLINE vec length_of(struct vec3 a)
{
    const vec scale = scale_for(a);
    return scaled_length(a, scale) / scale;
}

/* The factor, at most 1, that makes the vector no longer than `limit`. The minimum drops the NaN of
 * 0/0. */
INLINE vec share_within(struct vec3 a, vec limit)
{
    const vec scale = scale_for(a);
    return vec_min(limit * scale / scaled_length(a, scale), vec_splat(1.0f));
}

/* Two unit vectors at right angles to n and to each other, by the method of Duff and others. */
INLINE void tangents_of(struct vec3 n, struct vec3 tangents[2])
{
    const vec one = vec_splat(1.0f), sign = vec_select(vec_less(n.z, vec_zero()), -one, one);
    const vec a = -one / (sign + n.z), b = n.x * n.y * a;
    tangents[0] = (struct vec3){one + sign * n.x * n.x * a, sign * b, -(sign * n.x)};
    tangents[1] = (struct vec3){b, sign + n.y * n.y * a, -n.y};
}

#endif
