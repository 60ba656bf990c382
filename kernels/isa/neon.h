/* 128 bits at a time, on aarch64. vminq and vmaxq treat zeros and NaN their own way, so min
 * and max compare and select. */
#ifndef CAROM_KERNELS_ISA_NEON_H
#define CAROM_KERNELS_ISA_NEON_H

#include "common.h"

#include <arm_neon.h>

#define VEC_WIDTH BY_PRECISION(4, 2)
typedef BY_PRECISION(float32x4_t, float64x2_t) vec;
typedef BY_PRECISION(uint32x4_t, uint64x2_t) mask;
struct quad {
    vec x, y, z, w;
};

#define OP(name) BY_PRECISION(name##_f32, name##_f64)

/* clang-format off */
INLINE vec vec_splat(real x) { return OP(vdupq_n)(x); }
INLINE real vec_first(vec x) { return OP(vgetq_lane)(x, 0); }
INLINE vec vec_load(const real *from) { return OP(vld1q)(from); }
INLINE void vec_store(real *to, vec x) { OP(vst1q)(to, x); }
INLINE mask vec_less(vec a, vec b) { return OP(vcltq)(a, b); }
INLINE mask vec_at_most(vec a, vec b) { return OP(vcleq)(a, b); }
INLINE mask vec_equal(vec a, vec b) { return OP(vceqq)(a, b); }
INLINE mask mask_and(mask a, mask b) { return a & b; }
INLINE mask mask_or(mask a, mask b) { return a | b; }
INLINE bool mask_all(mask m) { return vminvq_u32((uint32x4_t)m) != 0; }
INLINE vec vec_select(mask m, vec yes, vec no) { return OP(vbslq)(m, yes, no); }
INLINE vec vec_min(vec a, vec b) { return OP(vbslq)(OP(vcltq)(a, b), a, b); }
INLINE vec vec_max(vec a, vec b) { return OP(vbslq)(OP(vcgtq)(a, b), a, b); }
INLINE vec vec_abs(vec x) { return OP(vabsq)(x); }
INLINE vec vec_sqrt(vec x) { return OP(vsqrtq)(x); }
INLINE vec vec_inverse_binade(vec x) { return (vec)((mask)vec_splat(INFINITY) & ~(mask)x); }
/* clang-format on */

INLINE vec load_row(const real *base, const uint32_t *offsets, size_t step, size_t k)
{
    return OP(vld1q)(AT_OFFSET(base, offsets[k * step]));
}

INLINE void store_row(real *base, const uint32_t *offsets, size_t step, size_t k, vec row)
{
    OP(vst1q)(AT_OFFSET(base, offsets[k * step]), row);
}

INLINE struct quad transpose(struct quad q)
{
#ifdef REAL_IS_DOUBLE
    return (struct quad){vzip1q_f64(q.x, q.y), vzip2q_f64(q.x, q.y), vzip1q_f64(q.z, q.w),
                         vzip2q_f64(q.z, q.w)};
#else
    float32x4x2_t xz = vzipq_f32(q.x, q.z), yw = vzipq_f32(q.y, q.w);
    float32x4x2_t low = vzipq_f32(xz.val[0], yw.val[0]), high = vzipq_f32(xz.val[1], yw.val[1]);
    return (struct quad){low.val[0], low.val[1], high.val[0], high.val[1]};
#endif
}

#include "rows.h"

#endif
