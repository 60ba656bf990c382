/* What a pass may do to each body. A quad's three velocities are treated alike, so it needs no
 * transposing. */
#ifndef CAROM_KERNELS_LOOPS_BODIES_H
#define CAROM_KERNELS_LOOPS_BODIES_H

#include "../model/limits.h"

enum { BODY_REALS = BODY_QUADS * QUAD, RUN_REALS = VEC_WIDTH > QUAD ? VEC_WIDTH : QUAD };

/* A vector's worth of the bodies' reals, from `k`. The end of a range is taken one real at a time,
 * for the rest of its vector may be another thread's. */
struct reals {
    size_t k;
    bool alone;
};

INLINE vec load_reals(const real *array, struct reals at)
{
    return at.alone ? vec_splat(array[at.k]) : vec_load(array + at.k);
}

INLINE void store_reals(real *array, struct reals at, vec value)
{
    if (at.alone)
        array[at.k] = vec_first(value);
    else
        vec_store(array + at.k, value);
}

/* A weight for each real of a run. It is 0 for the fourth of a quad, which holds a mass. */
INLINE void spread_weight(real weight, real weights[RUN_REALS])
{
    EACH_INDEX (k, RUN_REALS)
        weights[k] = k % QUAD == QUAD - 1 ? 0 : weight;
}

/* The last three may be null. */
struct body_arrays {
    real *velocities, *other;
    const real *source, *dampings, *caps;
    real *copy;
};

INLINE void update_reals(enum body_update update, vec weight, struct body_arrays arrays,
                         struct reals at)
{
    vec v = load_reals(arrays.velocities, at);
    if (update == BODIES_SUBTRACT || update == BODIES_RESTART) {
        store_reals(arrays.other, at, v - load_reals(arrays.other, at));
        if (update == BODIES_RESTART)
            store_reals(arrays.velocities, at, load_reals(arrays.source, at));
        return;
    }
    const bool extrapolates = update == BODIES_EXTRAPOLATE || update == BODIES_REPEAT;
    if (extrapolates) {
        const vec kept = arrays.dampings ? load_reals(arrays.dampings, at) * v : v;
        v = kept + weight * (v - load_reals(arrays.other, at));
        store_reals(arrays.other, at, kept);
    }
    if (arrays.caps)
        v = unless_locked(v, load_reals(arrays.caps, at));
    if (arrays.copy) { /* the joints will see these, and must not see which kernel ran */
        v = without_negative_zero(v);
        store_reals(arrays.copy, at, v);
    }
    if (extrapolates || arrays.caps || arrays.copy)
        store_reals(arrays.velocities, at, v);
    if (update == BODIES_MOVE)
        store_reals(arrays.other, at, load_reals(arrays.other, at) + weight * v);
}

/* Few bodies come here. */
__attribute__((noinline, unused)) static void cap_quads(const struct network *net, size_t first,
                                                        size_t last)
{
    for (size_t k = first; k < last; k += QUAD) {
        cap_vector(net->state + k, net->initial + k, net->caps + k, DIMENSIONS);
        if (DIMENSIONS == 2)
            cap_vector(net->state + k + 2, net->initial + k + 2, net->caps + k + 2, 1);
    }
}

INLINE bool run_is_far_from_caps(struct body_arrays arrays, size_t first)
{
    mask far = mask_true();
    for (size_t k = 0; k < RUN_REALS; k += VEC_WIDTH)
        far = mask_and(far, is_far_from_cap(vec_load(arrays.velocities + first + k),
                                            vec_load(arrays.caps + first + k)));
    return mask_all(far);
}

/* A plain update has no limits, and makes no copy. */
INLINE void update_bodies(enum body_update update, bool is_plain, const struct network *net,
                          const struct body_work *work, size_t first, size_t last)
{
    const struct body_arrays arrays = {net->state,
                                       work->other,
                                       work->source,
                                       is_plain ? NULL : net->dampings,
                                       is_plain ? NULL : net->caps,
                                       is_plain ? NULL : net->before_joints};
    const bool caps = arrays.caps && (update == BODIES_CAP || update == BODIES_MOVE);
    real weights[RUN_REALS];
    spread_weight((real)work->weight, weights);
    for (; first + RUN_REALS <= last; first += RUN_REALS) {
        if (caps && __builtin_expect(!run_is_far_from_caps(arrays, first), 0))
            cap_quads(net, first, first + RUN_REALS);
        for (size_t k = 0; k < RUN_REALS; k += VEC_WIDTH)
            update_reals(update, vec_load(weights + k), arrays, (struct reals){first + k, false});
    }
    if (caps && first < last)
        cap_quads(net, first, last);
    for (size_t k = first; VEC_WIDTH > QUAD && k < last; k++)
        update_reals(update, vec_splat(weights[k % QUAD]), arrays, (struct reals){k, true});
}

INLINE mask accept_change(struct body_arrays arrays, vec most, struct reals at)
{
    const vec change = load_reals(arrays.velocities, at) - load_reals(arrays.copy, at);
    store_reals(arrays.other, at, load_reals(arrays.other, at) + change);
    return vec_at_most(vec_abs(change), most);
}

INLINE bool accept_changes(const struct network *net, size_t begin, size_t end)
{
    const struct body_arrays arrays = {net->state, net->initial, .copy = net->before_joints};
    real most[RUN_REALS];
    spread_weight(REAL_MAX, most);
    mask good = mask_true();
    size_t first = begin * BODY_REALS;
    for (; first + RUN_REALS <= end * BODY_REALS; first += RUN_REALS)
        for (size_t k = 0; k < RUN_REALS; k += VEC_WIDTH)
            good = mask_and(
                good, accept_change(arrays, vec_load(most + k), (struct reals){first + k, false}));
    for (size_t k = first; VEC_WIDTH > QUAD && k < end * BODY_REALS; k++)
        good = mask_and(good,
                        accept_change(arrays, vec_splat(most[k % QUAD]), (struct reals){k, true}));
    return mask_all(good);
}

static bool work_on_bodies(const struct network *net, const struct body_work *work, size_t begin,
                           size_t end)
{
#define UPDATE_BODIES(update, is_plain)                                                            \
    update_bodies(update, is_plain, net, work, begin *BODY_REALS, end *BODY_REALS)
    if (HAS_SUBSTEPS && work->update == BODIES_ACCEPT)
        return accept_changes(net, begin, end);
    const bool is_plain = !net->dampings && !net->caps && !net->before_joints;
    if (!HAS_SUBSTEPS && work->update == BODIES_EXTRAPOLATE)
        UPDATE_BODIES(BODIES_EXTRAPOLATE, true);
    else if (!HAS_SUBSTEPS)
        UPDATE_BODIES(work->update, true);
    else if (work->update == BODIES_REPEAT)
        is_plain ? UPDATE_BODIES(BODIES_REPEAT, true) : UPDATE_BODIES(BODIES_REPEAT, false);
    else if (work->update == BODIES_MOVE)
        is_plain ? UPDATE_BODIES(BODIES_MOVE, true) : UPDATE_BODIES(BODIES_MOVE, false);
    else if (work->update == BODIES_LOCK)
        UPDATE_BODIES(BODIES_LOCK, false);
    else
        UPDATE_BODIES(BODIES_CAP, false);
    return true;
}

#endif
