/* A sum of doubles with no rounding, and so the same in any order and on any ranks. It is one long
 * fixed-point number, as in Kulisch's accumulator. Start from zeros. */
#ifndef CAROM_LIB_RANKS_EXACT_SUM_H
#define CAROM_LIB_RANKS_EXACT_SUM_H

#include <stdint.h>
#include <string.h>

enum { EXACT_DIGITS = 68, EXACT_DIGIT_BITS = 32 };

/* Once carried, two of them add word by word. It takes 2^30 terms between carries. */
struct exact_sum {
    int64_t digits[EXACT_DIGITS]; /* the first counts units of 2^-1075 */
    int64_t above_all, below_all; /* infinite terms; a NaN counts as both */
};

static inline void exact_sum_add(struct exact_sum *sum, double term)
{
    const uint64_t hidden_bit = (uint64_t)1 << 52;
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    const unsigned exponent = bits >> 52 & 0x7ff, shift = exponent % EXACT_DIGIT_BITS;
    const uint64_t fraction = bits % hidden_bit,
                   whole = exponent ? fraction | hidden_bit : 2 * fraction,
                   upper = whole >> (EXACT_DIGIT_BITS - shift);
    const int64_t sign = bits >> 63 ? -1 : 1;
    if (exponent == 0x7ff) {
        sum->above_all += fraction || sign > 0;
        sum->below_all += fraction || sign < 0;
        return;
    }
    int64_t *digits = sum->digits + exponent / EXACT_DIGIT_BITS;
    digits[0] += sign * (int64_t)(whole << shift & UINT32_MAX);
    digits[1] += sign * (int64_t)(upper & UINT32_MAX);
    digits[2] += sign * (int64_t)(upper >> EXACT_DIGIT_BITS);
}

void exact_sum_carry(struct exact_sum *sum);

/* The nearest double, as IEEE 754 rounds. A sum of 0 has no sign. */
double exact_sum_value(const struct exact_sum *sum);

#endif
