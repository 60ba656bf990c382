/* An array of structs: each contact's fields side by side, transposed as they are loaded. */
#ifndef CAROM_KERNELS_LAYOUT_AOS_H
#define CAROM_KERNELS_LAYOUT_AOS_H

INLINE size_t struct_reals(void)
{
    return (field_count() + QUAD - 1) / QUAD * QUAD;
}

INLINE size_t layout_reals(size_t slots)
{
    return slots * struct_reals();
}

INLINE real *layout_at(const struct network *net, size_t block, size_t lane, size_t field)
{
    return net->storage + (block + lane) * struct_reals() + field;
}

INLINE size_t layout_filed(const struct network *net, size_t block, size_t lane)
{
    (void)net;
    return (block + lane) * struct_reals() + QUAD;
}

INLINE void layout_prefetch(const struct network *net, size_t block)
{
    prefetch_bytes(layout_at(net, block, 0, 0), struct_reals() * LANES * sizeof(real));
}

/* The compiler shares one gather among the four fields of a quad. */
INLINE vec layout_load(const struct network *net, size_t block, size_t lane, size_t field)
{
    size_t part = field % QUAD;
    struct quad q = gather_evenly(layout_at(net, block, lane, field - part), struct_reals());
    return part == 0 ? q.x : part == 1 ? q.y : part == 2 ? q.z : q.w;
}

INLINE void layout_store(const struct network *net, size_t block, size_t lane, size_t field,
                         vec value)
{
    real values[VEC_WIDTH];
    vec_store(values, value);
#pragma GCC unroll 64
    for (size_t k = 0; k < VEC_WIDTH; k++)
        *layout_at(net, block, lane + k, field) = values[k];
}

#endif
