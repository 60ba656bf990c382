/* Loads and stores for the layouts that keep the lanes of a field side by side. */
#ifndef CAROM_KERNELS_LAYOUT_CONTIGUOUS_H
#define CAROM_KERNELS_LAYOUT_CONTIGUOUS_H

INLINE vec layout_load(const struct network *net, size_t block, size_t lane, size_t field)
{
    return vec_load(layout_at(net, block, lane, field));
}

INLINE void layout_store(const struct network *net, size_t block, size_t lane, size_t field,
                         vec value)
{
    vec_store(layout_at(net, block, lane, field), value);
}

#endif
