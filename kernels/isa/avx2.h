/* Eight floats at a time. */
#ifndef CAROM_KERNELS_ISA_AVX2_H
#define CAROM_KERNELS_ISA_AVX2_H

#include "common.h"

#include <immintrin.h>

#define VEC_WIDTH 8
typedef float vec __attribute__((vector_size(32)));
typedef __m256 mask;
struct quad {
    vec x, y, z, w;
};

/* clang-format off */
INLINE vec vec_splat(float x) { return _mm256_set1_ps(x); }
INLINE float vec_first(vec x) { return _mm256_cvtss_f32(x); }
INLINE vec vec_load(const float *from) { return _mm256_loadu_ps(from); }
INLINE void vec_store(float *to, vec x) { _mm256_storeu_ps(to, x); }
INLINE mask vec_less(vec a, vec b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
INLINE mask vec_at_most(vec a, vec b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
INLINE mask vec_equal(vec a, vec b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
INLINE mask mask_and(mask a, mask b) { return _mm256_and_ps(a, b); }
INLINE mask mask_or(mask a, mask b) { return _mm256_or_ps(a, b); }
INLINE bool mask_all(mask m) { return _mm256_movemask_ps(m) == 0xff; }
INLINE vec vec_select(mask m, vec yes, vec no) { return _mm256_blendv_ps(no, yes, m); }
INLINE vec vec_min(vec a, vec b) { return _mm256_min_ps(a, b); }
INLINE vec vec_max(vec a, vec b) { return _mm256_max_ps(a, b); }
INLINE vec vec_abs(vec x) { return _mm256_andnot_ps(_mm256_set1_ps(-0.0f), x); }
/* clang-format on */

INLINE vec load_row(const float *base, const uint32_t *offsets, size_t step, size_t k)
{
    return _mm256_loadu2_m128(base + offsets[(k + 4) * step], base + offsets[k * step]);
}

INLINE void store_row(float *base, const uint32_t *offsets, size_t step, size_t k, vec row)
{
    _mm256_storeu2_m128(base + offsets[(k + 4) * step], base + offsets[k * step], row);
}

#define VEC_SHUFFLE _mm256_shuffle_ps
#include "rows.h"

#endif
