/* A sum of doubles that is the same in any order, and small enough to keep many of. Of an exact
 * sum's long number, it keeps only the three digits that hold the largest term. So each term loses
 * less than that one's last bit. Start from zeros. */
#ifndef CAROM_LIB_RANKS_SHORT_SUM_H
#define CAROM_LIB_RANKS_SHORT_SUM_H

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { SHORT_DIGITS = 3, SHORT_DIGIT_BITS = 28 };

/* Nothing is carried between its digits, so it takes 2^35 terms. */
struct short_sum {
    int64_t place; /* of its first digit, where 0 counts units of 2^-1075 */
    int64_t digits[SHORT_DIGITS];
};

/* A NaN counts as minus infinity. */
static inline struct short_sum short_sum_of(double term)
{
    const uint64_t hidden_bit = (uint64_t)1 << 52, digit = ((uint64_t)1 << SHORT_DIGIT_BITS) - 1;
    uint64_t bits;
    memcpy(&bits, &(double){isnan(term) ? -INFINITY : term}, sizeof bits);
    const unsigned exponent = bits >> 52 & 0x7ff, shift = exponent % SHORT_DIGIT_BITS;
    const uint64_t fraction = bits % hidden_bit,
                   whole = exponent ? fraction | hidden_bit : 2 * fraction,
                   upper = whole >> (SHORT_DIGIT_BITS - shift);
    const int64_t sign = bits >> 63 ? -1 : 1;
    return (struct short_sum){exponent / SHORT_DIGIT_BITS,
                              {sign * (int64_t)(whole << shift & digit),
                               sign * (int64_t)(upper & digit),
                               sign * (int64_t)(upper >> SHORT_DIGIT_BITS)}};
}

static inline struct short_sum short_sum_add(struct short_sum one, struct short_sum other)
{
    if (one.place < other.place) {
        const struct short_sum higher = other;
        other = one;
        one = higher;
    }
    for (; other.place < one.place; other.place++) {
        if (one.place - other.place >= SHORT_DIGITS)
            return one;
        other = (struct short_sum){other.place, {other.digits[1], other.digits[2], 0}};
    }
    return (struct short_sum){one.place,
                              {one.digits[0] + other.digits[0], one.digits[1] + other.digits[1],
                               one.digits[2] + other.digits[2]}};
}

/* It gives a single term back exactly. */
static inline double short_sum_value(struct short_sum sum)
{
    const double base = 1 << SHORT_DIGIT_BITS,
                 units = ((double)sum.digits[2] * base + (double)sum.digits[1]) * base +
                         (double)sum.digits[0];
    /* A unit is twice the square of this, which is always in range. ldexp is slower. */
    double root;
    memcpy(&root, &(int64_t){(sum.place * (SHORT_DIGIT_BITS / 2) - 538 + 1023) << 52}, sizeof root);
    return 2 * units * root * root;
}

#endif
