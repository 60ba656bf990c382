/* Four floats at a time, on aarch64. vminq and vmaxq treat zeros and NaN their own way, so min
 * and max compare and select. */
#ifndef CAROM_KERNELS_ISA_NEON_H
#define CAROM_KERNELS_ISA_NEON_H

#include "common.h"

#include <arm_neon.h>

#define VEC_WIDTH 4
typedef float32x4_t vec;
typedef uint32x4_t mask;
struct quad {
    vec x, y, z, w;
};

/* clang-format off */
INLINE vec vec_splat(float x) { return vdupq_n_f32(x); }
INLINE float vec_first(vec x) { return vgetq_lane_f32(x, 0); }
INLINE vec vec_load(const float *from) { return vld1q_f32(from); }
INLINE void vec_store(float *to, vec x) { vst1q_f32(to, x); }
INLINE mask vec_less(vec a, vec b) { return vcltq_f32(a, b); }
INLINE mask vec_at_most(vec a, vec b) { return vcleq_f32(a, b); }
INLINE mask vec_equal(vec a, vec b) { return vceqq_f32(a, b); }
INLINE mask mask_and(mask a, mask b) { return vandq_u32(a, b); }
INLINE mask mask_or(mask a, mask b) { return vorrq_u32(a, b); }
INLINE bool mask_all(mask m) { return vminvq_u32(m) != 0; }
INLINE vec vec_select(mask m, vec yes, vec no) { return vbslq_f32(m, yes, no); }
INLINE vec vec_min(vec a, vec b) { return vbslq_f32(vcltq_f32(a, b), a, b); }
INLINE vec vec_max(vec a, vec b) { return vbslq_f32(vcgtq_f32(a, b), a, b); }
INLINE vec vec_abs(vec x) { return vabsq_f32(x); }
/* clang-format on */

INLINE vec load_row(const float *base, const uint32_t *offsets, size_t step, size_t k)
{
    return vld1q_f32(base + offsets[k * step]);
}

INLINE void store_row(float *base, const uint32_t *offsets, size_t step, size_t k, vec row)
{
    vst1q_f32(base + offsets[k * step], row);
}

INLINE struct quad transpose(struct quad q)
{
    float32x4x2_t xz = vzipq_f32(q.x, q.z), yw = vzipq_f32(q.y, q.w);
    float32x4x2_t low = vzipq_f32(xz.val[0], yw.val[0]), high = vzipq_f32(xz.val[1], yw.val[1]);
    return (struct quad){low.val[0], low.val[1], high.val[0], high.val[1]};
}

#include "rows.h"

#endif
