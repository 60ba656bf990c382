/* What a pass may do to each body. A quad's three velocities are treated alike, so it needs no
 * transposing. */
#ifndef CAROM_KERNELS_LOOPS_BODIES_H
#define CAROM_KERNELS_LOOPS_BODIES_H

#include "../model/limits.h"

/* A run is whole quads and whole vectors. A piece of each array stays in the first cache. */
enum { RUN_REALS = VEC_WIDTH > QUAD ? VEC_WIDTH : QUAD, PIECE_REALS = 256 };

/* Each body update is a few of these in turn. */
enum real_update {
    REALS_EXTRAPOLATE,
    REALS_DAMP_AND_EXTRAPOLATE,
    REALS_ACCUMULATE,
    REALS_SUBTRACT,
    REALS_RESTART,
    REALS_LOCK,
    REALS_TEST_CAPS,
    REALS_COPY,
    REALS_ACCEPT,
};

struct body_arrays {
    real *velocities, *other, *initial, *copy;
    const real *source, *dampings, *caps;
    real weights[RUN_REALS]; /* 0 for the fourth real of a quad, which holds a mass */
};

/* On a vector of reals from `k`, or on that one alone. It says where a test passed. */
INLINE mask update_reals(enum real_update update, const struct body_arrays *arrays, size_t k,
                         bool alone, vec weight)
{
#define GET(array) (alone ? vec_splat(arrays->array[k]) : vec_load(arrays->array + k))
#define PUT(array, value)                                                                          \
    (alone ? (void)(arrays->array[k] = vec_first(value)) : vec_store(arrays->array + k, value))
    const vec v = GET(velocities);
    switch (update) {
    case REALS_EXTRAPOLATE:
    case REALS_DAMP_AND_EXTRAPOLATE: {
        const vec kept = update == REALS_EXTRAPOLATE ? v : GET(dampings) * v;
        PUT(velocities, kept + weight * (v - GET(other)));
        PUT(other, kept);
        break;
    }
    case REALS_ACCUMULATE:
        PUT(other, GET(other) + weight * v);
        break;
    case REALS_RESTART:
        PUT(velocities, GET(source));
        /* fall through */
    case REALS_SUBTRACT:
        PUT(other, v - GET(other));
        break;
    case REALS_LOCK:
        PUT(velocities, unless_locked(v, GET(caps)));
        break;
    case REALS_TEST_CAPS:
        return is_far_from_cap(v, GET(caps));
    case REALS_COPY: /* the joints will see these, and must not see which kernel ran */
        PUT(velocities, without_negative_zero(v));
        PUT(copy, v);
        break;
    case REALS_ACCEPT: {
        const vec change = v - GET(copy);
        PUT(initial, GET(initial) + change);
        return vec_at_most(vec_abs(change), weight);
    }
    }
    return mask_true();
#undef GET
#undef PUT
}

INLINE bool update_quads(enum real_update update, const struct body_arrays *arrays, size_t first,
                         size_t last)
{
    mask good = mask_true();
#pragma GCC unroll 2
    for (; first + RUN_REALS <= last; first += RUN_REALS)
        EACH_INDEX (part, RUN_REALS / VEC_WIDTH)
            good = mask_and(good, update_reals(update, arrays, first + part * VEC_WIDTH, false,
                                               vec_load(arrays->weights + part * VEC_WIDTH)));
    /* The rest of the last vector may be another thread's. */
    for (size_t k = first; VEC_WIDTH > QUAD && k < last; k++)
        good = mask_and(
            good, update_reals(update, arrays, k, true, vec_splat(arrays->weights[k % QUAD])));
    return mask_all(good);
}

INLINE void cap_quads(const struct body_arrays *arrays, size_t first, size_t last)
{
    if (update_quads(REALS_TEST_CAPS, arrays, first, last))
        return;
    for (size_t k = first; k < last; k += QUAD) {
        while (k + RUN_REALS < last && update_quads(REALS_TEST_CAPS, arrays, k, k + RUN_REALS))
            k += RUN_REALS;
        cap_vector(arrays->velocities + k, arrays->initial + k, arrays->caps + k, DIMENSIONS);
        if (DIMENSIONS == 2)
            cap_vector(arrays->velocities + k + 2, arrays->initial + k + 2, arrays->caps + k + 2,
                       1);
    }
}

INLINE void step_quads(enum body_update update, bool has_locks, const struct body_arrays *arrays,
                       size_t first, size_t last)
{
    if (update == BODIES_REPEAT && arrays->dampings)
        update_quads(REALS_DAMP_AND_EXTRAPOLATE, arrays, first, last);
    else if (update == BODIES_REPEAT)
        update_quads(REALS_EXTRAPOLATE, arrays, first, last);
    if (has_locks)
        update_quads(REALS_LOCK, arrays, first, last);
    if (arrays->caps && (update == BODIES_CAP || update == BODIES_MOVE))
        cap_quads(arrays, first, last);
    if (update == BODIES_MOVE)
        update_quads(REALS_ACCUMULATE, arrays, first, last);
    if (arrays->copy)
        update_quads(REALS_COPY, arrays, first, last);
}

static bool work_on_bodies(const struct network *net, const struct body_work *work, size_t begin,
                           size_t end)
{
    const enum body_update update = work->update;
    struct body_arrays arrays = {net->state,   work->other,   net->initial, net->before_joints,
                                 work->source, net->dampings, net->caps,    {0}};
    /* In a test of changes, it is the most that passes. */
    const real weight = update == BODIES_ACCEPT ? REAL_MAX : (real)work->weight;
    EACH_INDEX (k, RUN_REALS)
        arrays.weights[k] = k % QUAD == QUAD - 1 ? 0 : weight;
    const size_t first = begin * BODY_QUADS * QUAD, last = end * BODY_QUADS * QUAD;
    if (!HAS_SUBSTEPS)
        return update == BODIES_EXTRAPOLATE ? update_quads(REALS_EXTRAPOLATE, &arrays, first, last)
               : update == BODIES_RESTART   ? update_quads(REALS_RESTART, &arrays, first, last)
                                            : update_quads(REALS_SUBTRACT, &arrays, first, last);
    if (update == BODIES_ACCEPT)
        return update_quads(REALS_ACCEPT, &arrays, first, last);
    for (size_t k = first; k < last; k += PIECE_REALS)
        step_quads(update, net->has_locks, &arrays, k,
                   last - k < PIECE_REALS ? last : k + PIECE_REALS);
    return true;
}

#endif
