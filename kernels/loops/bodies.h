/* What a pass may do to each body. A quad's three velocities are treated alike, so it needs no
 * transposing. */
#ifndef CAROM_KERNELS_LOOPS_BODIES_H
#define CAROM_KERNELS_LOOPS_BODIES_H

#include "../model/model.h"

#include <string.h>

struct body_arrays {
    real *velocities, *other;
    const real *source;
};

/* The weight is 0 for the fourth real, which holds a mass. */
INLINE void update_reals(enum body_update update, vec weight, struct body_arrays arrays, size_t k)
{
    const vec now = vec_load(arrays.velocities + k), other = vec_load(arrays.other + k);
    switch (update) {
    case BODIES_ACCUMULATE:
        vec_store(arrays.other + k, other + weight * now);
        break;
    case BODIES_RESTART:
        vec_store(arrays.velocities + k, vec_load(arrays.source + k));
        /* fall through */
    case BODIES_SUBTRACT:
        vec_store(arrays.other + k, now - other);
        break;
    default:
        vec_store(arrays.velocities + k, now + weight * (now - other));
        vec_store(arrays.other + k, now);
    }
}

INLINE void update_bodies(enum body_update update, const struct network *net,
                          const struct body_work *work, size_t begin, size_t end)
{
    enum { RUN = VEC_WIDTH > QUAD ? VEC_WIDTH : QUAD };
    const struct body_arrays arrays = {net->state, work->other, work->source};
    real weights[RUN];
    EACH_INDEX (k, RUN)
        weights[k] = k % QUAD == QUAD - 1 ? 0 : (real)work->weight;
    size_t first = begin * BODY_QUADS * QUAD;
    const size_t last = end * BODY_QUADS * QUAD;
    for (; first + RUN <= last; first += RUN)
        for (size_t k = 0; k < RUN; k += VEC_WIDTH)
            update_reals(update, vec_load(weights + k), arrays, first + k);
    /* The rest of the last vector may be another thread's. */
    for (; VEC_WIDTH > QUAD && first < last; first += QUAD) {
        real own[3][RUN] = {{0}};
        memcpy(own[0], arrays.velocities + first, QUAD * sizeof(real));
        memcpy(own[1], arrays.other + first, QUAD * sizeof(real));
        if (update == BODIES_RESTART)
            memcpy(own[2], arrays.source + first, QUAD * sizeof(real));
        update_reals(update, vec_load(weights), (struct body_arrays){own[0], own[1], own[2]}, 0);
        memcpy(arrays.velocities + first, own[0], QUAD * sizeof(real));
        memcpy(arrays.other + first, own[1], QUAD * sizeof(real));
    }
}

static void work_on_bodies(const struct network *net, const struct body_work *work, size_t begin,
                           size_t end)
{
    if (work->update == BODIES_EXTRAPOLATE)
        update_bodies(BODIES_EXTRAPOLATE, net, work, begin, end);
    else if (work->update == BODIES_ACCUMULATE)
        update_bodies(BODIES_ACCUMULATE, net, work, begin, end);
    else
        update_bodies(work->update, net, work, begin, end);
}

#endif
