/* Four floats at a time, on any x86-64. */
#ifndef CAROM_KERNELS_ISA_SSE2_H
#define CAROM_KERNELS_ISA_SSE2_H

#include "common.h"

#include <emmintrin.h>

#define VEC_WIDTH 4
typedef float vec __attribute__((vector_size(16)));
typedef __m128 mask;
struct quad {
    vec x, y, z, w;
};

/* clang-format off */
INLINE vec vec_splat(float x) { return _mm_set1_ps(x); }
INLINE float vec_first(vec x) { return _mm_cvtss_f32(x); }
INLINE vec vec_load(const float *from) { return _mm_loadu_ps(from); }
INLINE void vec_store(float *to, vec x) { _mm_storeu_ps(to, x); }
INLINE mask vec_less(vec a, vec b) { return _mm_cmplt_ps(a, b); }
INLINE mask vec_at_most(vec a, vec b) { return _mm_cmple_ps(a, b); }
INLINE mask vec_equal(vec a, vec b) { return _mm_cmpeq_ps(a, b); }
INLINE mask mask_and(mask a, mask b) { return _mm_and_ps(a, b); }
INLINE mask mask_or(mask a, mask b) { return _mm_or_ps(a, b); }
INLINE bool mask_all(mask m) { return _mm_movemask_ps(m) == 0xf; }
INLINE vec vec_select(mask m, vec yes, vec no) { return _mm_or_ps(_mm_and_ps(m, yes), _mm_andnot_ps(m, no)); }
INLINE vec vec_min(vec a, vec b) { return _mm_min_ps(a, b); }
INLINE vec vec_max(vec a, vec b) { return _mm_max_ps(a, b); }
INLINE vec vec_abs(vec x) { return _mm_andnot_ps(_mm_set1_ps(-0.0f), x); }
/* clang-format on */

INLINE vec load_row(const float *base, const uint32_t *offsets, size_t step, size_t k)
{
    return _mm_loadu_ps(base + offsets[k * step]);
}

INLINE void store_row(float *base, const uint32_t *offsets, size_t step, size_t k, vec row)
{
    _mm_storeu_ps(base + offsets[k * step], row);
}

#define VEC_SHUFFLE _mm_shuffle_ps
#include "rows.h"

#endif
