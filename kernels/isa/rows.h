/* Gather and scatter by loading rows whole and transposing them.
 *
 * The instruction set gives load_row and store_row, which move the rows of lanes k, k + ROW_REALS,
 * ... as one vector, and either `transpose` or VEC_IS_X86 with its OP. */
#ifndef CAROM_KERNELS_ISA_ROWS_H
#define CAROM_KERNELS_ISA_ROWS_H

#if defined(VEC_IS_X86) && defined(REAL_IS_DOUBLE)
/* Within each 128 bits. */
INLINE struct quad transpose(struct quad q)
{
    return (struct quad){OP(unpacklo)(q.x, q.y), OP(unpackhi)(q.x, q.y), OP(unpacklo)(q.z, q.w),
                         OP(unpackhi)(q.z, q.w)};
}
#elif defined(VEC_IS_X86)
/* Within each 128 bits. Recent Intel cores have two ports for shufps, and one for unpcklps. */
INLINE struct quad transpose(struct quad q)
{
    vec low_xy = OP(shuffle)(q.x, q.y, 0x44), high_xy = OP(shuffle)(q.x, q.y, 0xee);
    vec low_zw = OP(shuffle)(q.z, q.w, 0x44), high_zw = OP(shuffle)(q.z, q.w, 0xee);
    return (struct quad){OP(shuffle)(low_xy, low_zw, 0x88), OP(shuffle)(low_xy, low_zw, 0xdd),
                         OP(shuffle)(high_xy, high_zw, 0x88), OP(shuffle)(high_xy, high_zw, 0xdd)};
}
#endif

/* The arguments for the kth of a quad's four vectors of rows. */
#define NTH_ROW(k) base + ((k) - (k) % ROW_REALS), offsets, step, (k) % ROW_REALS

INLINE struct quad vec_gather(const real *base, const uint32_t *offsets, size_t step)
{
    return transpose((struct quad){load_row(NTH_ROW(0)), load_row(NTH_ROW(1)), load_row(NTH_ROW(2)),
                                   load_row(NTH_ROW(3))});
}

INLINE void vec_scatter(real *base, const uint32_t *offsets, size_t step, struct quad q)
{
    struct quad rows = transpose(q);
    store_row(NTH_ROW(0), rows.x);
    store_row(NTH_ROW(1), rows.y);
    store_row(NTH_ROW(2), rows.z);
    store_row(NTH_ROW(3), rows.w);
}

#endif
