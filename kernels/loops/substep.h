/* The test of the results that only a step has. */
#ifndef CAROM_KERNELS_LOOPS_SUBSTEP_H
#define CAROM_KERNELS_LOOPS_SUBSTEP_H

#include "../model/model.h"

/* A sum of impulses may overflow though each of them left its bodies finite. */
static bool totals_are_finite(const struct network *net, size_t begin, size_t end)
{
    mask good = mask_true();
    for (size_t block = begin; block < end; block += LANES)
        for (size_t part = 0; part < KERNEL_PARTS; part++)
            EACH_POINT (at, part_of(net, block, part))
                good = mask_and(good, is_finite(sum_of_totals(at)));
    return mask_all(good);
}

#endif
