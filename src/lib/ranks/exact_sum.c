#include "exact_sum.h"

#include <math.h>
#include <stdbool.h>

/* Leaves each digit but the last from 0 to under 2^32. */
void exact_sum_carry(struct exact_sum *sum)
{
    int64_t carry = 0;
    for (size_t k = 0; k + 1 < EXACT_DIGITS; k++) {
        const int64_t digit = sum->digits[k] + carry;
        sum->digits[k] = digit & UINT32_MAX;
        carry = (digit - sum->digits[k]) / ((int64_t)1 << EXACT_DIGIT_BITS);
    }
    sum->digits[EXACT_DIGITS - 1] += carry;
}

double exact_sum_value(const struct exact_sum *sum)
{
    if (sum->above_all || sum->below_all)
        return !sum->below_all ? INFINITY : !sum->above_all ? -INFINITY : NAN;
    struct exact_sum size = *sum;
    exact_sum_carry(&size);
    const bool is_negative = size.digits[EXACT_DIGITS - 1] < 0;
    if (is_negative) {
        for (size_t k = 0; k < EXACT_DIGITS; k++)
            size.digits[k] = -size.digits[k];
        exact_sum_carry(&size);
    }
    int top = EXACT_DIGITS - 1;
    while (top > 2 && size.digits[top] == 0)
        top--;
    const int64_t *digits = size.digits + top;
    const double base = 0x1p32, leading = ((double)digits[0] * base + (double)digits[-1]) * base +
                                          (double)digits[-2];
    return ldexp(is_negative ? -leading : leading, (top - 2) * EXACT_DIGIT_BITS - 1075);
}
