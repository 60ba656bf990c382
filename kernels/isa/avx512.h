/* 512 bits at a time. Needs AVX-512F alone. */
#ifndef CAROM_KERNELS_ISA_AVX512_H
#define CAROM_KERNELS_ISA_AVX512_H

#include "common.h"

#ifndef SIMDE_ENABLE_NATIVE_ALIASES /* the tests also build this file over SIMDe */
#include <immintrin.h>
#endif

#define VEC_WIDTH BY_PRECISION(16, 8)
typedef real vec __attribute__((vector_size(64)));
typedef uint32_t words __attribute__((vector_size(64)));
typedef BY_PRECISION(uint16_t, uint8_t) mask;
struct quad {
    vec x, y, z, w;
};

#define OP(name) BY_PRECISION(_mm512_##name##_ps, _mm512_##name##_pd)
#define COMPARE BY_PRECISION(_mm512_cmp_ps_mask, _mm512_cmp_pd_mask)

/* clang-format off */
INLINE vec vec_splat(real x) { return OP(set1)(x); }
INLINE real vec_first(vec x) { return x[0]; }
INLINE vec vec_load(const real *from) { return OP(loadu)(from); }
INLINE void vec_store(real *to, vec x) { OP(storeu)(to, x); }
INLINE mask vec_less(vec a, vec b) { return COMPARE(a, b, _CMP_LT_OQ); }
INLINE mask vec_at_most(vec a, vec b) { return COMPARE(a, b, _CMP_LE_OQ); }
INLINE mask vec_equal(vec a, vec b) { return COMPARE(a, b, _CMP_EQ_OQ); }
INLINE mask mask_and(mask a, mask b) { return a & b; }
INLINE mask mask_or(mask a, mask b) { return a | b; }
INLINE bool mask_all(mask m) { return m == (1 << VEC_WIDTH) - 1; }
INLINE vec vec_select(mask m, vec yes, vec no) { return OP(mask_blend)(m, no, yes); }
INLINE vec vec_min(vec a, vec b) { return OP(min)(a, b); }
INLINE vec vec_max(vec a, vec b) { return OP(max)(a, b); }
INLINE vec vec_abs(vec x) { return OP(abs)(x); }
INLINE vec vec_sqrt(vec x) { return OP(sqrt)(x); }
INLINE vec vec_inverse_binade(vec x) { return (vec)((words)vec_splat(INFINITY) & ~(words)x); }
/* clang-format on */

/* Rows move as floats, for AVX-512F cannot insert two doubles. */
#define ROW(part) (float *)(AT_OFFSET(base, offsets[(k + (size_t)(part)*ROW_REALS) * step]))

INLINE vec load_row(const real *base, const uint32_t *offsets, size_t step, size_t k)
{
    __m512 row = _mm512_castps128_ps512(_mm_loadu_ps(ROW(0)));
    row = _mm512_insertf32x4(row, _mm_loadu_ps(ROW(1)), 1);
    row = _mm512_insertf32x4(row, _mm_loadu_ps(ROW(2)), 2);
    return (vec)_mm512_insertf32x4(row, _mm_loadu_ps(ROW(3)), 3);
}

INLINE void store_row(real *base, const uint32_t *offsets, size_t step, size_t k, vec row)
{
    _mm_storeu_ps(ROW(0), _mm512_castps512_ps128((__m512)row));
    _mm_storeu_ps(ROW(1), _mm512_extractf32x4_ps((__m512)row, 1));
    _mm_storeu_ps(ROW(2), _mm512_extractf32x4_ps((__m512)row, 2));
    _mm_storeu_ps(ROW(3), _mm512_extractf32x4_ps((__m512)row, 3));
}

#define VEC_IS_X86
#include "rows.h"

#endif
