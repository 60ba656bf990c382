/* The values that the law accepts. NaN fails every test. */
#ifndef CAROM_KERNELS_LAW_RANGES_H
#define CAROM_KERNELS_LAW_RANGES_H

#include "../columns.h"
#include "../real.h"

INLINE mask mask_true(void)
{
    return vec_equal(vec_splat(0.0f), vec_splat(0.0f));
}

INLINE mask is_finite(vec x)
{
    return vec_at_most(vec_abs(x), vec_splat(REAL_MAX));
}

INLINE mask is_not_negative(vec x)
{
    return vec_at_most(vec_splat(0.0f), x);
}

INLINE mask is_between(vec x, real low, real high)
{
    return mask_and(vec_at_most(vec_splat(low), x), vec_at_most(x, vec_splat(high)));
}

INLINE mask is_fraction(vec x)
{
    return is_between(x, 0.0f, 1.0f);
}

INLINE mask is_finite_not_negative(vec x)
{
    return is_between(x, 0.0f, REAL_MAX);
}

INLINE mask spans_finite_masses(vec least, vec most)
{
    return mask_and(vec_at_most(vec_splat(0x1p-100f), least),
                    vec_at_most(most, vec_splat(0x1p100f)));
}

INLINE mask is_inverse_mass(vec x)
{
    return mask_or(spans_finite_masses(x, x), vec_equal(x, vec_splat(0.0f)));
}

enum { LOCKS = 6 }; /* along x, y and z, and then about them */

/* Takes a sum of bits apart, and says where it was one. */
INLINE mask split_locks(vec sum, mask locked[LOCKS])
{
#pragma GCC unroll 6
    for (int k = LOCKS - 1; k >= 0; k--) {
        const vec bit = vec_splat((real)(1 << k));
        locked[k] = vec_at_most(bit, sum);
        sum = vec_select(locked[k], sum - bit, sum);
    }
    return vec_equal(sum, vec_splat(0.0f));
}

INLINE mask is_in_range(enum value_range range, vec x)
{
    mask locked[LOCKS];
    return range == FINITE         ? is_finite(x)
           : range == INVERSE_MASS ? is_inverse_mass(x)
           : range == NOT_NEGATIVE ? is_not_negative(x)
           : range == FRACTION     ? is_fraction(x)
           : range == LOCK_BITS    ? split_locks(x, locked)
                                   : is_finite_not_negative(x);
}

/* A normal written to four decimals passes. */
INLINE mask is_unit(vec length_squared)
{
    return is_between(length_squared, 0.9998f, 1.0002f);
}

#endif
