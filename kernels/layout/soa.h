/* A flat structure of arrays: one array for each field, over all contacts. */
#ifndef CAROM_KERNELS_LAYOUT_SOA_H
#define CAROM_KERNELS_LAYOUT_SOA_H

/* An odd number of cache lines, so that the arrays do not compete for the same cache sets. */
INLINE size_t array_reals(size_t slots)
{
    return (slots / 32 + 1) * 32 + 16;
}

INLINE size_t layout_reals(size_t slots)
{
    return array_reals(slots) * (filed_reals() + field_count());
}

INLINE real *layout_at(const struct network *net, size_t block, size_t lane, size_t field)
{
    return net->storage + array_reals(net->slots) * (filed_reals() + field) + block + lane;
}

INLINE size_t layout_filed(const struct network *net, size_t block, size_t lane)
{
    (void)net;
    return (block + lane) * filed_reals();
}

INLINE void layout_prefetch(const struct network *net, size_t block)
{
#pragma GCC unroll 32
    for (size_t field = 0; field < field_count(); field++)
        prefetch_bytes(layout_at(net, block, 0, field), LANES * sizeof(real));
}

#include "contiguous.h"

#endif
