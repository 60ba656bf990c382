/* Structure-of-arrays blocks, with an array of them for each group of fields. So the impulses lie
 * apart from the constants, and a sweep dirties few cache lines. */
#ifndef CAROM_KERNELS_LAYOUT_BLOCKS_H
#define CAROM_KERNELS_LAYOUT_BLOCKS_H

INLINE size_t layout_reals(size_t slots)
{
    return slots * field_count();
}

INLINE size_t field_offset(const struct network *net, size_t block, size_t field)
{
    const struct field_group group = group_of(field);
    return net->slots * group.begin + block * (group.end - group.begin) +
           (field - group.begin) * LANES;
}

INLINE real *layout_at(const struct network *net, size_t block, size_t lane, size_t field)
{
    return net->storage + field_offset(net, block, field) + lane;
}

INLINE size_t layout_filed(const struct network *net, size_t block, size_t lane)
{
    return field_offset(net, block, impulse_fields()) + lane * filed_reals();
}

INLINE void layout_prefetch(const struct network *net, size_t block)
{
    prefetch_bytes(layout_at(net, block, 0, 0), impulse_fields() * LANES * sizeof(real));
    prefetch_bytes(layout_at(net, block, 0, impulse_fields()),
                   (field_count() - impulse_fields()) * LANES * sizeof(real));
}

#include "contiguous.h"

#endif
