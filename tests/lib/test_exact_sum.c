/* Sums with no rounding, against values that are known exactly. */
#include "support.h"

#include "lib/ranks/exact_sum.h"

#include <float.h>

static double sum_of(const double *terms, size_t count)
{
    struct exact_sum sum = {.above_all = 0};
    for (size_t k = 0; k < count; k++)
        exact_sum_add(&sum, terms[k]);
    return exact_sum_value(&sum);
}

#define SUM(...) sum_of((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

/* Of either sign. The least exponent, 0, gives a subnormal. */
static double with_exponent(struct random *random, uint64_t exponent)
{
    const uint64_t bits = (random_bits(random) & ~((uint64_t)0x7ff << 52)) | exponent << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The processor's own addition rounds correctly. */
TEST(two_terms_of_any_size_round_as_one_addition_does)
{
    struct random random = {1};
    for (uint64_t exponent = 0; exponent < 0x7ff; exponent++) {
        for (uint64_t gap = 0; gap <= exponent && gap < 120; gap += 1 + gap / 8) {
            const double a = with_exponent(&random, exponent);
            const double b = with_exponent(&random, exponent - gap);
            EXPECT(SUM(a) == a && SUM(a, b) == a + b, "%a + %a gave %a", a, b, SUM(a, b));
        }
    }
}

TEST(a_tie_goes_to_the_even_value_unless_the_least_term_breaks_it)
{
    for (int exponent = -900; exponent < 1000; exponent += 7) {
        const double even = ldexp(1, exponent), half = ldexp(even, -53), odd = even + 2 * half;
        CHECK(SUM(even, half) == even && SUM(odd, half) == odd + 2 * half);
        for (int lower = exponent - 54; lower >= -1074; lower -= 13) {
            const double least = ldexp(1, lower);
            CHECK(SUM(even, half, least) == odd && SUM(odd, half, -least) == odd);
            CHECK(SUM(-even, -half, -least) == -odd);
        }
    }
}

TEST(terms_that_cancel_leave_the_rest_whole_in_any_order_and_any_parts)
{
    enum { PAIRS = 300, SMALL = 400, TERMS = 2 * PAIRS + SMALL, PARTS = 3 };
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct random random = {seed};
        const int scale = (int)seed * 20 - 1074;
        double terms[TERMS];
        uint32_t order[TERMS];
        int64_t whole = 0;
        for (size_t k = 0; k < SMALL; k++) {
            const int64_t units = (int64_t)(random_bits(&random) >> 11) - ((int64_t)1 << 52);
            whole += units;
            terms[k] = ldexp((double)units, scale);
        }
        for (size_t k = SMALL; k < TERMS; k += 2) {
            terms[k] = with_exponent(&random, random_below(&random, 0x7ff));
            terms[k + 1] = -terms[k];
        }
        random_order(&random, order, TERMS);
        struct exact_sum parts[PARTS] = {{.above_all = 0}}, joined = {.above_all = 0};
        for (size_t k = 0; k < TERMS; k++)
            exact_sum_add(&parts[k % PARTS], terms[order[k]]);
        for (size_t part = 0; part < PARTS; part++) {
            exact_sum_carry(&parts[part]);
            for (size_t k = 0; k < EXACT_DIGITS; k++)
                joined.digits[k] += parts[part].digits[k];
        }
        const double expected = ldexp((double)whole, scale);
        CHECK(sum_of(terms, TERMS) == expected && exact_sum_value(&joined) == expected);
    }
}

TEST(only_the_total_can_overflow_and_infinities_add_as_usual)
{
    CHECK(SUM(DBL_MAX, DBL_MAX, DBL_TRUE_MIN, -DBL_MAX, -DBL_MAX) == DBL_TRUE_MIN);
    CHECK(SUM(DBL_MAX, DBL_MAX) == INFINITY && SUM(-DBL_MAX, -0x1p970) == -INFINITY);
    CHECK(SUM(DBL_MAX, 0x1p970, -DBL_TRUE_MIN) == DBL_MAX);
    CHECK(SUM(1, INFINITY, INFINITY) == INFINITY && SUM(DBL_MAX, -INFINITY) == -INFINITY);
    CHECK(isnan(SUM(INFINITY, -INFINITY)) && isnan(SUM(1, NAN)) && isnan(SUM(-NAN, INFINITY)));
    CHECK(sum_of(NULL, 0) == 0 && !signbit(SUM(-0.0)) && SUM(-1, 1) == 0 && !signbit(SUM(-1, 1)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_terms_of_any_size_round_as_one_addition_does),
        cmocka_unit_test(a_tie_goes_to_the_even_value_unless_the_least_term_breaks_it),
        cmocka_unit_test(terms_that_cancel_leave_the_rest_whole_in_any_order_and_any_parts),
        cmocka_unit_test(only_the_total_can_overflow_and_infinities_add_as_usual),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
