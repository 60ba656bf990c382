/* The largest residual in a range of slots. */
#ifndef CAROM_KERNELS_LOOPS_RESIDUAL_H
#define CAROM_KERNELS_LOOPS_RESIDUAL_H

#include "../model/model.h"

#include <math.h>

INLINE real largest_residual(enum form form, const struct network *net, size_t begin, size_t end)
{
    vec largest = vec_zero();
    for (size_t slot = begin; slot < end; slot += VEC_WIDTH) {
        vec r =
            contact_residuals((struct slots){form, net, slot - slot % LANES, slot % LANES, false});
        /* A NaN counts as infinite, or max would swallow it. */
        largest = vec_max(vec_min(r, vec_splat(INFINITY)), largest);
    }
    real lanes[VEC_WIDTH], result = 0;
    vec_store(lanes, largest);
    for (size_t lane = 0; lane < VEC_WIDTH; lane++)
        result = lanes[lane] > result ? lanes[lane] : result;
    return result;
}

#endif
