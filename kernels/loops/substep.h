/* What a sub-step does to each body, and the results that only a step has. */
#ifndef CAROM_KERNELS_LOOPS_SUBSTEP_H
#define CAROM_KERNELS_LOOPS_SUBSTEP_H

#include "../model/model.h"

#include <string.h>

/* A body's three velocities are treated alike, so its quad needs no transposing. The weight is 0
 * for the fourth real, which holds a mass. */
INLINE void update_reals(enum body_update update, vec weight, real *velocities, real *other)
{
    const vec now = vec_load(velocities);
    if (update == BODIES_MOVE) {
        vec_store(other, vec_load(other) + weight * now);
        return;
    }
    /* The next sub-step's kick and warm start are this one's kick and impulses again. Together they
     * are the change in the body's velocity, so no pass over the contacts is needed. */
    vec_store(velocities, now + weight * (now - vec_load(other)));
    vec_store(other, now);
}

INLINE void update_bodies(enum body_update update, real weight, real *velocities, real *other,
                          size_t begin, size_t end)
{
    enum { RUN = VEC_WIDTH > QUAD ? VEC_WIDTH : QUAD };
    real weights[RUN];
    EACH_INDEX (k, RUN)
        weights[k] = k % QUAD == QUAD - 1 ? 0 : weight;
    size_t first = begin * QUAD;
    for (; first + RUN <= end * QUAD; first += RUN)
        for (size_t k = 0; k < RUN; k += VEC_WIDTH)
            update_reals(update, vec_load(weights + k), velocities + first + k, other + first + k);
    /* The rest of the last vector may be another thread's. */
    for (; VEC_WIDTH > QUAD && first < end * QUAD; first += QUAD) {
        real own[2][RUN] = {{0}};
        memcpy(own[0], velocities + first, QUAD * sizeof(real));
        memcpy(own[1], other + first, QUAD * sizeof(real));
        update_reals(update, vec_load(weights), own[0], own[1]);
        memcpy(velocities + first, own[0], QUAD * sizeof(real));
        memcpy(other + first, own[1], QUAD * sizeof(real));
    }
}

static void move_bodies(const struct network *net, size_t begin, size_t end)
{
    update_bodies(BODIES_MOVE, net->substep.length, net->state, net->moves, begin, end);
}

static void warm_start_bodies(const struct network *net, size_t begin, size_t end)
{
    update_bodies(BODIES_WARM_START, 1, net->state, net->initial, begin, end);
}

/* A sum of impulses may overflow though each of them left its bodies finite. */
INLINE bool totals_are_finite(enum form form, const struct network *net, size_t begin, size_t end)
{
    mask good = mask_true();
    for (size_t block = begin; block < end; block += LANES)
        for (size_t part = 0; part < KERNEL_PARTS; part++)
            EACH_POINT (at, part_of(form, net, block, part))
                good = mask_and(good, is_finite(load_field(at, output_field(OUT_JN)) +
                                                load_field(at, output_field(OUT_JT)) +
                                                load_field(at, output_field(OUT_JR))));
    return mask_all(good);
}

#endif
