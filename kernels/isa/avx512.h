/* Sixteen floats at a time. Needs AVX-512F alone. */
#ifndef CAROM_KERNELS_ISA_AVX512_H
#define CAROM_KERNELS_ISA_AVX512_H

#include "common.h"

#ifndef SIMDE_ENABLE_NATIVE_ALIASES /* the tests also build this file over SIMDe */
#include <immintrin.h>
#endif

#define VEC_WIDTH 16
typedef float vec __attribute__((vector_size(64)));
typedef uint16_t mask;
struct quad {
    vec x, y, z, w;
};

/* clang-format off */
INLINE vec vec_splat(float x) { return _mm512_set1_ps(x); }
INLINE float vec_first(vec x) { return _mm_cvtss_f32(_mm512_castps512_ps128(x)); }
INLINE vec vec_load(const float *from) { return _mm512_loadu_ps(from); }
INLINE void vec_store(float *to, vec x) { _mm512_storeu_ps(to, x); }
INLINE mask vec_less(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
INLINE mask vec_at_most(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
INLINE mask vec_equal(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
INLINE mask mask_and(mask a, mask b) { return a & b; }
INLINE mask mask_or(mask a, mask b) { return a | b; }
INLINE bool mask_all(mask m) { return m == 0xffff; }
INLINE vec vec_select(mask m, vec yes, vec no) { return _mm512_mask_blend_ps(m, no, yes); }
INLINE vec vec_min(vec a, vec b) { return _mm512_min_ps(a, b); }
INLINE vec vec_max(vec a, vec b) { return _mm512_max_ps(a, b); }
INLINE vec vec_abs(vec x) { return _mm512_abs_ps(x); }
/* clang-format on */

INLINE vec load_row(const float *base, const uint32_t *offsets, size_t step, size_t k)
{
    vec row = _mm512_castps128_ps512(_mm_loadu_ps(base + offsets[k * step]));
    row = _mm512_insertf32x4(row, _mm_loadu_ps(base + offsets[(k + 4) * step]), 1);
    row = _mm512_insertf32x4(row, _mm_loadu_ps(base + offsets[(k + 8) * step]), 2);
    return _mm512_insertf32x4(row, _mm_loadu_ps(base + offsets[(k + 12) * step]), 3);
}

INLINE void store_row(float *base, const uint32_t *offsets, size_t step, size_t k, vec row)
{
    _mm_storeu_ps(base + offsets[k * step], _mm512_castps512_ps128(row));
    _mm_storeu_ps(base + offsets[(k + 4) * step], _mm512_extractf32x4_ps(row, 1));
    _mm_storeu_ps(base + offsets[(k + 8) * step], _mm512_extractf32x4_ps(row, 2));
    _mm_storeu_ps(base + offsets[(k + 12) * step], _mm512_extractf32x4_ps(row, 3));
}

#define VEC_SHUFFLE _mm512_shuffle_ps
#include "rows.h"

#endif
