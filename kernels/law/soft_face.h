/* The soft law on a face in space.
 *
 * A face's points share a normal, so the law works in axes whose x is that normal. There an impulse
 * has one component or two, and the bodies take the sum of all of them at once. */
#ifndef CAROM_KERNELS_LAW_SOFT_FACE_H
#define CAROM_KERNELS_LAW_SOFT_FACE_H

#include "soft_3d.h"

/* The normal and two tangents, which are right-handed. */
struct axes {
    struct vec3 x, y, z;
};

/* A vector in the tangent plane. */
struct planar {
    vec y, z;
};

INLINE struct axes axes_of(struct vec3 n)
{
    struct vec3 tangents[2];
    tangents_of(n, tangents);
    return (struct axes){n, tangents[0], tangents[1]};
}

INLINE struct vec3 in_axes(struct axes axes, struct vec3 a)
{
    return (struct vec3){inner(axes.x, a), inner(axes.y, a), inner(axes.z, a)};
}

INLINE struct planar planar_part(struct vec3 a)
{
    return (struct planar){a.y, a.z};
}

INLINE struct vec3 planar_in_world(struct axes axes, struct planar a)
{
    return plus(times(a.y, axes.y), times(a.z, axes.z));
}

INLINE struct vec3 in_world(struct axes axes, struct vec3 a)
{
    return plus(times(a.x, axes.x), planar_in_world(axes, planar_part(a)));
}

INLINE struct tensor tensor_in_axes(struct axes axes, struct tensor t)
{
    const struct vec3 x = in_axes(axes, tensor_times(t, axes.x)),
                      y = in_axes(axes, tensor_times(t, axes.y)),
                      z = in_axes(axes, tensor_times(t, axes.z));
    return (struct tensor){x.x, y.y, z.z, x.y, x.z, y.z};
}

/* The spin that a unit of impulse along each axis gives, at that arm. */
INLINE struct axes spins_of(struct tensor inertia, struct vec3 arm)
{
    const struct vec3 x = {inertia.xx, inertia.xy, inertia.xz},
                      y = {inertia.xy, inertia.yy, inertia.yz},
                      z = {inertia.xz, inertia.yz, inertia.zz};
    return (struct axes){minus(times(arm.z, y), times(arm.y, z)),
                         minus(times(arm.x, z), times(arm.z, x)),
                         minus(times(arm.y, x), times(arm.x, y))};
}

/* As turning_stiffness, without its products with 0 and 1. */
INLINE struct tensor turning_in_axes(struct tensor inertia, struct vec3 arm)
{
    const struct axes spins = spins_of(inertia, arm);
    const struct vec3 x = cross(spins.x, arm), y = cross(spins.y, arm), z = cross(spins.z, arm);
    return (struct tensor){x.x, y.y, z.z, x.y, x.z, y.z};
}

/* One body, as the face sees it. It takes the moment later, through its tensor in world axes, for
 * the rounding of other axes would turn it about one that it has locked. */
struct side {
    struct vec3 spin, moment;
};

/* The terms that do not wait for the impulse come first. */
INLINE void turn_by_normal(struct side *side, struct tensor inertia, struct vec3 arm, vec jn)
{
    side->spin = plus(side->spin, times(jn, spins_of(inertia, arm).x));
    side->moment.y = side->moment.y + arm.z * jn;
    side->moment.z = side->moment.z - arm.y * jn;
}

INLINE void turn_by_moment(struct side *side, struct tensor inertia, struct vec3 moment)
{
    side->spin = plus(side->spin, tensor_times(inertia, moment));
    side->moment = plus(side->moment, moment);
}

INLINE struct vec3 moment_of(struct vec3 arm, struct planar jt)
{
    return (struct vec3){arm.y * jt.z - arm.z * jt.y, -(arm.x * jt.z), arm.x * jt.y};
}

/* Stops the slip, if `limit` allows. It scales as share_within does. */
INLINE struct planar sliding_impulse(struct planar jt, vec mt, struct planar slip, vec limit)
{
    const vec y = jt.y - mt * slip.y, z = jt.z - mt * slip.z;
    const vec scale =
        vec_inverse_binade(vec_max(vec_abs(y), vec_max(vec_abs(z), vec_splat(REAL_MIN))));
    const vec sy = scale * y, sz = scale * z;
    const vec share = vec_min(limit * scale / vec_sqrt(sy * sy + sz * sz), vec_splat(1.0f));
    return (struct planar){share * y, share * z};
}

#endif
