/* Gather and scatter by loading quads whole and transposing them.
 *
 * The instruction set gives load_row and store_row, which move the quads of lanes k, k + 4, ...
 * as one vector, and either `transpose` or x86's VEC_SHUFFLE. */
#ifndef CAROM_KERNELS_ISA_ROWS_H
#define CAROM_KERNELS_ISA_ROWS_H

#ifdef VEC_SHUFFLE
/* Within each 128 bits. Recent Intel cores have two ports for shufps, and one for unpcklps. */
INLINE struct quad transpose(struct quad q)
{
    vec low_xy = VEC_SHUFFLE(q.x, q.y, 0x44), high_xy = VEC_SHUFFLE(q.x, q.y, 0xee);
    vec low_zw = VEC_SHUFFLE(q.z, q.w, 0x44), high_zw = VEC_SHUFFLE(q.z, q.w, 0xee);
    return (struct quad){VEC_SHUFFLE(low_xy, low_zw, 0x88), VEC_SHUFFLE(low_xy, low_zw, 0xdd),
                         VEC_SHUFFLE(high_xy, high_zw, 0x88), VEC_SHUFFLE(high_xy, high_zw, 0xdd)};
}
#endif

INLINE struct quad vec_gather(const float *base, const uint32_t *offsets, size_t step)
{
    return transpose(
        (struct quad){load_row(base, offsets, step, 0), load_row(base, offsets, step, 1),
                      load_row(base, offsets, step, 2), load_row(base, offsets, step, 3)});
}

INLINE void vec_scatter(float *base, const uint32_t *offsets, size_t step, struct quad q)
{
    struct quad rows = transpose(q);
    store_row(base, offsets, step, 0, rows.x);
    store_row(base, offsets, step, 1, rows.y);
    store_row(base, offsets, step, 2, rows.z);
    store_row(base, offsets, step, 3, rows.w);
}

#endif
