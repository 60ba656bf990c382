/* The loops over a network that only a rigid law has. */
#ifndef CAROM_KERNELS_LOOPS_RIGID_H
#define CAROM_KERNELS_LOOPS_RIGID_H

#include "../model/model.h"

#include <math.h>

INLINE real largest_residual(enum form form, const struct network *net, size_t begin, size_t end)
{
    vec largest = vec_zero();
    /* A NaN counts as infinite, or max would swallow it. */
    for (size_t block = begin; block < end; block += LANES)
        for (size_t part = 0; part < KERNEL_PARTS; part++)
            EACH_POINT (at, part_of(form, net, block, part))
                largest = vec_max(vec_min(contact_residuals(at), vec_splat(INFINITY)), largest);
    real lanes[VEC_WIDTH], result = 0;
    vec_store(lanes, largest);
    for (size_t lane = 0; lane < VEC_WIDTH; lane++)
        result = lanes[lane] > result ? lanes[lane] : result;
    return result;
}

INLINE void change_biases(enum form form, const struct network *net,
                          const struct contact_rows *rows, const uint32_t *slots, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        const size_t point = form == FORM_MANIFOLD && slots[k] >= net->second;
        change_bias(point_of(lone_slot(form, net, slots[k] - point * net->second), point), rows->in,
                    k);
    }
}

#endif
