/* Loads and stores for the layouts that keep the lanes of a field side by side. */
#ifndef CAROM_KERNELS_LAYOUT_CONTIGUOUS_H
#define CAROM_KERNELS_LAYOUT_CONTIGUOUS_H

INLINE vec layout_load(enum form form, const struct network *net, size_t block, size_t lane,
                       size_t field)
{
    return vec_load(layout_at(form, net, block, lane, field));
}

INLINE void layout_store(enum form form, const struct network *net, size_t block, size_t lane,
                         size_t field, vec value)
{
    vec_store(layout_at(form, net, block, lane, field), value);
}

#endif
