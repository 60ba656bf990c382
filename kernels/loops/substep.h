/* What a sub-step does to each body, and the results that only a step has. */
#ifndef CAROM_KERNELS_LOOPS_SUBSTEP_H
#define CAROM_KERNELS_LOOPS_SUBSTEP_H

#include "../model/model.h"

/* These two treat a body's three velocities alike, so they need no transposing, and are left to
 * the compiler. The weight of 0 keeps the quad's mass. */

static void move_bodies(const struct network *net, size_t begin, size_t end)
{
    const real h = net->substep.length, weights[QUAD] = {h, h, h, 0};
    const real *restrict velocities = net->state;
    real *restrict moves = net->moves;
    for (size_t body = begin; body < end; body++)
        EACH_INDEX (k, QUAD)
            moves[body * QUAD + k] += weights[k] * velocities[body * QUAD + k];
}

/* The next sub-step's kick and warm start are this one's kick and impulses again. Together they
 * are the change in the body's velocity, so no pass over the contacts is needed. */
static void warm_start_bodies(const struct network *net, size_t begin, size_t end)
{
    const real weights[QUAD] = {1, 1, 1, 0};
    real *restrict velocities = net->state, *restrict initial = net->initial;
    for (size_t body = begin; body < end; body++) {
        EACH_INDEX (k, QUAD) {
            const real now = velocities[body * QUAD + k];
            velocities[body * QUAD + k] = now + weights[k] * (now - initial[body * QUAD + k]);
            initial[body * QUAD + k] = now;
        }
    }
}

/* A sum of impulses may overflow though each of them left its bodies finite. */
INLINE bool totals_are_finite(enum form form, const struct network *net, size_t begin, size_t end)
{
    mask good = mask_true();
    for (size_t slot = begin; slot < end; slot += VEC_WIDTH)
        EACH_POINT (point, vector_of_slots(form, net, slot))
            EACH_INDEX (output, OUT_JR + 1)
                good = mask_and(good, is_finite(load_field(point, output_field(output))));
    return mask_all(good);
}

#endif
