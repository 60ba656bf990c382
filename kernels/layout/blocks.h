/* Structure-of-arrays blocks. The impulses lie apart from the constants, so that a sweep dirties
 * few cache lines and a store reads few. */
#ifndef CAROM_KERNELS_LAYOUT_BLOCKS_H
#define CAROM_KERNELS_LAYOUT_BLOCKS_H

INLINE size_t layout_floats(enum form form, size_t slots)
{
    return slots * field_count(form);
}

INLINE size_t constants_offset(enum form form, const struct network *net, size_t block)
{
    return net->slots * IMPULSE_FIELDS + block * (field_count(form) - IMPULSE_FIELDS);
}

INLINE float *layout_at(enum form form, const struct network *net, size_t block, size_t lane,
                        size_t field)
{
    if (field < IMPULSE_FIELDS)
        return net->storage + block * IMPULSE_FIELDS + field * LANES + lane;
    return net->storage + constants_offset(form, net, block) + (field - IMPULSE_FIELDS) * LANES +
           lane;
}

INLINE size_t layout_filed(enum form form, const struct network *net, size_t block, size_t lane)
{
    return constants_offset(form, net, block) + lane * filed_floats(form);
}

INLINE void layout_prefetch(enum form form, const struct network *net, size_t block)
{
    prefetch_bytes(layout_at(form, net, block, 0, FIELD_JN),
                   IMPULSE_FIELDS * LANES * sizeof(float));
    prefetch_bytes(layout_at(form, net, block, 0, IMPULSE_FIELDS),
                   (field_count(form) - IMPULSE_FIELDS) * LANES * sizeof(float));
}

#include "contiguous.h"

#endif
