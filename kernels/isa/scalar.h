/* One real at a time, in plain C. */
#ifndef CAROM_KERNELS_ISA_SCALAR_H
#define CAROM_KERNELS_ISA_SCALAR_H

#include "common.h"

#define VEC_WIDTH 1
typedef real vec;
typedef int mask;
struct quad {
    vec x, y, z, w;
};

/* GCC compiles a maximum with a constant as a branch, which contacts mispredict, unless it cannot
 * see the constant. This would stop the vectoriser, so a kernel that wants that opts out. */
INLINE vec opaque(vec x)
{
#if defined(__x86_64__) && !defined(__clang__) && !defined(EACH_PART_AT_ONCE)
    __asm__("" : "+x"(x));
#endif
    return x;
}

/* clang-format off */
INLINE vec vec_splat(real x) { return x; }
INLINE real vec_first(vec x) { return x; }
INLINE vec vec_load(const real *from) { return *from; }
INLINE void vec_store(real *to, vec x) { *to = x; }
INLINE mask vec_less(vec a, vec b) { return a < b; }
INLINE mask vec_at_most(vec a, vec b) { return a <= b; }
INLINE mask vec_equal(vec a, vec b) { return a == b; }
INLINE mask mask_and(mask a, mask b) { return a & b; }
INLINE mask mask_or(mask a, mask b) { return a | b; }
INLINE bool mask_all(mask m) { return m != 0; }
INLINE vec vec_select(mask m, vec yes, vec no) { return m ? yes : no; }
INLINE vec vec_min(vec a, vec b) { b = opaque(b); return a < b ? a : b; }
INLINE vec vec_max(vec a, vec b) { b = opaque(b); return a > b ? a : b; }
INLINE vec vec_abs(vec x) { return BY_PRECISION(fabsf, fabs)(x); }
INLINE vec vec_sqrt(vec x) { return BY_PRECISION(sqrtf, sqrt)(x); }
/* clang-format on */

INLINE vec vec_inverse_binade(vec x)
{
    union bits {
        real value;
        BY_PRECISION(uint32_t, uint64_t) word;
    };
    return (union bits){.word = (union bits){INFINITY}.word & ~(union bits){x}.word}.value;
}

INLINE struct quad vec_gather(const real *base, const uint32_t *offsets, size_t step)
{
    (void)step;
    const real *from = AT_OFFSET(base, offsets[0]);
    return (struct quad){from[0], from[1], from[2], from[3]};
}

INLINE void vec_scatter(real *base, const uint32_t *offsets, size_t step, struct quad q)
{
    (void)step;
    real *to = AT_OFFSET(base, offsets[0]);
    to[0] = q.x;
    to[1] = q.y;
    to[2] = q.z;
    to[3] = q.w;
}

#endif
