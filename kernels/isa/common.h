/* What every instruction set defines. Types: `vec` (VEC_WIDTH reals, with + - * /), `mask`, and
 * `struct quad` (four vecs). Operations:
 *
 *   vec_splat, vec_first        one real to every lane, and lane 0 back
 *   vec_load, vec_store         at any alignment that a real has
 *   vec_min, vec_max            exactly a < b ? a : b and a > b ? a : b, for zeros and NaN too
 *   vec_abs, vec_sqrt
 *   vec_inverse_binade          inverts the exponent's bits and clears the rest, so that a normal
 *                               number times this lies from 2 to 4 in size
 *   vec_less, vec_at_most, vec_equal        false on NaN
 *   mask_and, mask_or, mask_all, vec_select
 *   vec_gather, vec_scatter     lane k is the four reals at AT_OFFSET(base, offsets[k * step]) */
#ifndef CAROM_KERNELS_ISA_COMMON_H
#define CAROM_KERNELS_ISA_COMMON_H

#include "../dimensions.h"
#include "../real.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline, unused))

/* A row is 128 bits of one body: its whole quad in single precision, and half of it in double. */
#define ROW_REALS BY_PRECISION(4, 2)

#endif
