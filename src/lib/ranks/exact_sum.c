#include "exact_sum.h"

#include <math.h>
#include <stdbool.h>

/* Leaves each digit but the last from 0 to under 2^32. */
static void carry_digits(int64_t *digits, size_t count)
{
    for (size_t k = 0; k + 1 < count; k++) {
        const int64_t rest = digits[k] & UINT32_MAX;
        digits[k + 1] += (digits[k] - rest) / ((int64_t)1 << EXACT_DIGIT_BITS);
        digits[k] = rest;
    }
}

void exact_sum_carry(struct exact_sum *sum)
{
    carry_digits(sum->digits, EXACT_DIGITS);
}

/* Of digits that are carried, and follow two zeros. The first counts units of 2^exponent. */
static double rounded(const int64_t *digits, size_t count, int exponent)
{
    while (count > 0 && digits[count - 1] == 0)
        count--;
    if (count == 0)
        return 0;
    const int64_t *top = digits + count - 1;
    const uint64_t upper = (uint64_t)top[0] << EXACT_DIGIT_BITS | (uint64_t)top[-1];
    const int spare = __builtin_clzll(upper);
    const uint64_t lower = (uint64_t)top[-2] << spare;
    /* All that lies below the leading 64 bits can only break a tie. */
    bool has_more = lower & UINT32_MAX;
    for (size_t k = 0; k + 3 < count; k++)
        has_more |= digits[k] != 0;
    return ldexp((double)(upper << spare | lower >> EXACT_DIGIT_BITS | has_more),
                 exponent + ((int)count - 2) * EXACT_DIGIT_BITS - spare);
}

/* It takes only the digits in use, which are few, for a small solve measures two energies. */
double exact_sum_value(const struct exact_sum *sum)
{
    if (sum->above_all || sum->below_all)
        return !sum->below_all ? INFINITY : !sum->above_all ? -INFINITY : NAN;
    size_t first = 0, end = EXACT_DIGITS;
    while (end > 0 && sum->digits[end - 1] == 0)
        end--;
    while (first < end && sum->digits[first] == 0)
        first++;
    const size_t count = end - first + 1;
    int64_t room[2 + EXACT_DIGITS + 1], *digits = room + 2;
    memcpy(digits, sum->digits + first, (count - 1) * sizeof *digits);
    room[0] = room[1] = digits[count - 1] = 0;
    carry_digits(digits, count);
    const bool is_negative = digits[count - 1] < 0;
    if (is_negative) {
        for (size_t k = 0; k < count; k++)
            digits[k] = -digits[k];
        carry_digits(digits, count);
    }
    const double size = rounded(digits, count, (int)first * EXACT_DIGIT_BITS - 1075);
    return is_negative ? -size : size;
}
