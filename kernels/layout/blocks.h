/* Structure-of-arrays blocks. The impulses lie apart from the constants, so that a sweep dirties
 * few cache lines and a store reads few. */
#ifndef CAROM_KERNELS_LAYOUT_BLOCKS_H
#define CAROM_KERNELS_LAYOUT_BLOCKS_H

INLINE size_t layout_reals(size_t slots)
{
    return slots * field_count();
}

INLINE size_t constants_offset(const struct network *net, size_t block)
{
    return net->slots * impulse_fields() + block * (field_count() - impulse_fields());
}

INLINE real *layout_at(const struct network *net, size_t block, size_t lane, size_t field)
{
    if (field < impulse_fields())
        return net->storage + block * impulse_fields() + field * LANES + lane;
    return net->storage + constants_offset(net, block) + (field - impulse_fields()) * LANES + lane;
}

INLINE size_t layout_filed(const struct network *net, size_t block, size_t lane)
{
    return constants_offset(net, block) + lane * filed_reals();
}

INLINE void layout_prefetch(const struct network *net, size_t block)
{
    prefetch_bytes(layout_at(net, block, 0, 0), impulse_fields() * LANES * sizeof(real));
    prefetch_bytes(layout_at(net, block, 0, impulse_fields()),
                   (field_count() - impulse_fields()) * LANES * sizeof(real));
}

#include "contiguous.h"

#endif
