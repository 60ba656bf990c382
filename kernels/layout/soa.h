/* A flat structure of arrays: one array for each field, over all contacts. */
#ifndef CAROM_KERNELS_LAYOUT_SOA_H
#define CAROM_KERNELS_LAYOUT_SOA_H

/* An odd number of cache lines, so that the arrays do not compete for the same cache sets. */
INLINE size_t array_floats(size_t slots)
{
    return (slots / 32 + 1) * 32 + 16;
}

INLINE size_t layout_floats(enum form form, size_t slots)
{
    return array_floats(slots) * (filed_floats(form) + field_count(form));
}

INLINE float *layout_at(enum form form, const struct network *net, size_t block, size_t lane,
                        size_t field)
{
    return net->storage + array_floats(net->slots) * (filed_floats(form) + field) + block + lane;
}

INLINE size_t layout_filed(enum form form, const struct network *net, size_t block, size_t lane)
{
    (void)net;
    return (block + lane) * filed_floats(form);
}

#include "contiguous.h"

#endif
