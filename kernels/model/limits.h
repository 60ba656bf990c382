/* A body's damping, caps and locks in a step. docs/law.md says when each acts. */
#ifndef CAROM_KERNELS_MODEL_LIMITS_H
#define CAROM_KERNELS_MODEL_LIMITS_H

#include "model.h"

INLINE vec unless_locked(vec v, vec cap)
{
    return vec_select(vec_equal(cap, vec_zero()), vec_zero(), v);
}

/* Lays out a value for each axis, and then for the spin about each, as the velocities lie. */
INLINE void fill_quads(struct quad quads[BODY_QUADS], const vec by_axis[LOCKS], vec last)
{
    quads[0] = (struct quad){by_axis[0], by_axis[1], by_axis[BY_DIMENSIONS(5, 2)], last};
    if (BODY_QUADS > 1)
        quads[BODY_QUADS - 1] = (struct quad){by_axis[3], by_axis[4], by_axis[5], last};
}

INLINE mask is_moving(const real *const *in, size_t k)
{
    return vec_less(vec_zero(), input(in, BODY_INV_MASS, k) + input(in, BODY_INV_INERTIA, k));
}

/* These two make the network's quads for the rows from `k`, and say which rows are in range. */
INLINE mask read_dampings(const real *const *in, size_t k, real h, struct quad *dampings)
{
    const vec one = vec_splat(1.0f), step = vec_select(is_moving(in, k), vec_splat(h), vec_zero());
    const vec linear = input(in, BODY_LINEAR_DAMPING, k),
              angular = input(in, BODY_ANGULAR_DAMPING, k);
    const vec d = one / (one + step * linear), dw = one / (one + step * angular);
    fill_quads(dampings, (vec[]){d, d, d, dw, dw, dw}, one);
    return mask_and(is_finite_not_negative(linear), is_finite_not_negative(angular));
}

INLINE mask read_caps(const real *const *in, size_t k, bool has_locks, struct quad *caps)
{
    const vec zero = vec_zero(), none = vec_splat(INFINITY);
    const vec speed = input(in, BODY_MAX_SPEED, k), spin = input(in, BODY_MAX_SPIN, k);
    const mask moves = is_moving(in, k);
    const vec c = vec_select(mask_and(moves, vec_less(zero, speed)), speed, none),
              cw = vec_select(mask_and(moves, vec_less(zero, spin)), spin, none);
    vec by_axis[] = {c, c, c, cw, cw, cw};
    mask good = mask_and(is_not_negative(speed), is_not_negative(spin));
    if (has_locks) {
        mask locked[LOCKS];
        good = mask_and(good, split_locks(input(in, BODY_LOCKS, k), locked));
        EACH_INDEX (axis, LOCKS)
            by_axis[axis] = vec_select(mask_and(moves, locked[axis]), zero, by_axis[axis]);
    }
    fill_quads(caps, by_axis, none);
    return good;
}

INLINE struct body with_damping(struct body body, const struct quad *dampings)
{
    struct quad quads[BODY_QUADS];
    EACH_INDEX (k, BODY_QUADS) {
        const struct quad v = quad_of(body, k), d = dampings[k];
        quads[k] = (struct quad){d.x * v.x, d.y * v.y, d.z * v.z, v.w};
    }
    return body_of(quads);
}

/* 0 only if all the linear velocities are locked, or all the spins. */
INLINE vec greatest_cap(const struct quad *caps, bool of_spins)
{
    const struct quad c = caps[of_spins ? BODY_QUADS - 1 : 0];
    return BY_DIMENSIONS(of_spins ? c.z : vec_max(c.x, c.y), vec_max(vec_max(c.x, c.y), c.z));
}

/* Where every axis is locked, the inverse mass is 0 too, so that contacts hold at once. */
INLINE struct body with_locks(struct body body, const struct quad *caps)
{
    struct quad quads[BODY_QUADS];
    EACH_INDEX (k, BODY_QUADS) {
        const struct quad v = quad_of(body, k), cap = caps[k];
        quads[k] =
            (struct quad){unless_locked(v.x, cap.x), unless_locked(v.y, cap.y),
                          unless_locked(v.z, cap.z), unless_locked(v.w, greatest_cap(caps, k > 0))};
    }
    return body_of(quads);
}

/* For one contact's bodies, where they lie. */
INLINE void lock_ends(struct slots at)
{
    for (size_t end = 0; at.net->has_locks && end < ENDS; end++) {
        real *v = AT_OFFSET(at.net->state, *ends_of(at, end));
        const real *caps = AT_OFFSET(at.net->caps, *ends_of(at, end));
        EACH_INDEX (k, (size_t)BODY_QUADS * QUAD)
            if (caps[k] == 0)
                v[k] = 0;
    }
}

/* A vector passes if each of its components does, for then it is shorter than its cap. */
INLINE mask is_far_from_cap(vec v, vec cap)
{
    return vec_at_most(vec_abs(v + v), cap);
}

/* Shortens a vector to its cap, and keeps its distance from `initial`. It is first divided by its
 * largest component, so that its square cannot overflow. */
INLINE void cap_vector(real *v, real *initial, const real *caps, size_t components)
{
    real cap = 0, largest = 0, square = 0, scaled[3];
    EACH_INDEX (k, components) {
        const real size = vec_first(vec_abs(vec_splat(v[k])));
        largest = size > largest ? size : largest;
        cap = caps[k] > cap ? caps[k] : cap;
    }
    if (largest + largest <= cap)
        return;
    EACH_INDEX (k, components) {
        scaled[k] = v[k] / largest;
        square += scaled[k] * scaled[k];
    }
    const real most = cap / vec_first(vec_sqrt(vec_splat(square)));
    if (largest <= most)
        return;
    EACH_INDEX (k, components) {
        const real gain = v[k] - initial[k];
        v[k] = most * scaled[k];
        initial[k] = v[k] - gain;
    }
}

#endif
