/* 128 bits at a time, on any x86-64. */
#ifndef CAROM_KERNELS_ISA_SSE2_H
#define CAROM_KERNELS_ISA_SSE2_H

#include "common.h"

#include <emmintrin.h>

#define VEC_WIDTH BY_PRECISION(4, 2)
typedef real vec __attribute__((vector_size(16)));
typedef vec mask;
struct quad {
    vec x, y, z, w;
};

#define OP(name) BY_PRECISION(_mm_##name##_ps, _mm_##name##_pd)

/* clang-format off */
INLINE vec vec_splat(real x) { return OP(set1)(x); }
INLINE real vec_first(vec x) { return x[0]; }
INLINE vec vec_load(const real *from) { return OP(loadu)(from); }
INLINE void vec_store(real *to, vec x) { OP(storeu)(to, x); }
INLINE mask vec_less(vec a, vec b) { return OP(cmplt)(a, b); }
INLINE mask vec_at_most(vec a, vec b) { return OP(cmple)(a, b); }
INLINE mask vec_equal(vec a, vec b) { return OP(cmpeq)(a, b); }
INLINE mask mask_and(mask a, mask b) { return OP(and)(a, b); }
INLINE mask mask_or(mask a, mask b) { return OP(or)(a, b); }
INLINE bool mask_all(mask m) { return OP(movemask)(m) == (1 << VEC_WIDTH) - 1; }
INLINE vec vec_select(mask m, vec yes, vec no) { return OP(or)(OP(and)(m, yes), OP(andnot)(m, no)); }
INLINE vec vec_min(vec a, vec b) { return OP(min)(a, b); }
INLINE vec vec_max(vec a, vec b) { return OP(max)(a, b); }
INLINE vec vec_abs(vec x) { return OP(andnot)(OP(set1)(-0.0f), x); }
INLINE vec vec_sqrt(vec x) { return OP(sqrt)(x); }
INLINE vec vec_inverse_binade(vec x) { return OP(andnot)(x, OP(set1)(INFINITY)); }
/* clang-format on */

INLINE vec load_row(const real *base, const uint32_t *offsets, size_t step, size_t k)
{
    return vec_load(AT_OFFSET(base, offsets[k * step]));
}

INLINE void store_row(real *base, const uint32_t *offsets, size_t step, size_t k, vec row)
{
    vec_store(AT_OFFSET(base, offsets[k * step]), row);
}

#define VEC_IS_X86
#include "rows.h"

#endif
