/* A body's damping, caps and locks in a step. docs/law.md says when each acts. */
#ifndef CAROM_KERNELS_MODEL_LIMITS_H
#define CAROM_KERNELS_MODEL_LIMITS_H

#include "model.h"

/* Laid out as the velocities are. See the network's arrays of these names. */
struct limits {
    struct quad dampings[BODY_QUADS], caps[BODY_QUADS];
};

INLINE vec unless_locked(vec v, vec cap)
{
    return vec_select(vec_equal(cap, vec_zero()), vec_zero(), v);
}

/* Says which of the rows from `k` are in range. */
INLINE mask read_limits(const real *const *in, size_t k, real h, struct limits *limits)
{
    const vec zero = vec_zero(), one = vec_splat(1.0f), no_cap = vec_splat(INFINITY);
    const mask moves = vec_less(zero, input(in, BODY_INV_MASS, k) + input(in, BODY_INV_INERTIA, k));
    mask locked[LOCKS], good = split_locks(input(in, BODY_LOCKS, k), locked);
    vec d[2], caps[LOCKS];
    EACH_INDEX (spins, 2) {
        const vec damping = input(in, BODY_LINEAR_DAMPING + (int)spins, k),
                  cap = input(in, BODY_MAX_SPEED + (int)spins, k);
        good = mask_and(good, mask_and(is_finite_not_negative(damping), is_not_negative(cap)));
        d[spins] = vec_select(moves, one / (one + vec_splat(h) * damping), one);
        const vec most = vec_select(mask_and(moves, vec_less(zero, cap)), cap, no_cap);
        EACH_INDEX (axis, 3)
            caps[3 * spins + axis] =
                vec_select(mask_and(moves, locked[3 * spins + axis]), zero, most);
    }
#if DIMENSIONS == 3
    *limits =
        (struct limits){{{d[0], d[0], d[0], one}, {d[1], d[1], d[1], one}},
                        {{caps[0], caps[1], caps[2], no_cap}, {caps[3], caps[4], caps[5], no_cap}}};
#else
    *limits = (struct limits){{{d[0], d[0], d[1], one}}, {{caps[0], caps[1], caps[5], no_cap}}};
#endif
    return good;
}

INLINE struct body damped(struct body body, const struct limits *limits)
{
    struct quad quads[BODY_QUADS];
    EACH_INDEX (k, BODY_QUADS) {
        const struct quad v = quad_of(body, k), d = limits->dampings[k];
        quads[k] = (struct quad){d.x * v.x, d.y * v.y, d.z * v.z, v.w};
    }
    return body_of(quads);
}

INLINE struct body locked(struct body body, const struct limits *limits)
{
    struct quad quads[BODY_QUADS];
    EACH_INDEX (k, BODY_QUADS) {
        const struct quad v = quad_of(body, k), cap = limits->caps[k];
        quads[k] = (struct quad){unless_locked(v.x, cap.x), unless_locked(v.y, cap.y),
                                 unless_locked(v.z, cap.z), v.w};
    }
    return body_of(quads);
}

/* For one contact's bodies, where they lie. */
INLINE void lock_ends(struct slots at)
{
    for (size_t end = 0; at.net->caps && end < ENDS; end++) {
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
    return vec_at_most(vec_abs(unless_locked(v + v, cap)), cap);
}

/* Shortens a vector to its cap, and keeps its distance from `initial`. Its locked components do not
 * count. It is divided by the largest of the others, so that its square cannot overflow. */
INLINE void cap_vector(real *v, real *initial, const real *caps, size_t components)
{
    real cap = 0, largest = 0, square = 0, scaled[3];
    EACH_INDEX (k, components) {
        scaled[k] = caps[k] == 0 ? 0 : v[k];
        const real size = scaled[k] < 0 ? -scaled[k] : scaled[k];
        largest = size > largest ? size : largest;
        cap = caps[k] > cap ? caps[k] : cap;
    }
    if (largest + largest <= cap)
        return;
    EACH_INDEX (k, components) {
        scaled[k] /= largest;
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
