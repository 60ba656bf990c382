/* The sum of a cluster's work. */
#include "support.h"

#include "lib/ranks/exact_sum.h"
#include "lib/ranks/short_sum.h"

#include <float.h>

TEST(one_term_comes_back_exactly)
{
    struct random random = {1};
    for (int exponent = -1074; exponent < DBL_MAX_EXP; exponent++) {
        const double term = ldexp(random_between(&random, -2, 2), exponent);
        CHECK(short_sum_value(short_sum_of(term)) == term);
    }
    CHECK(short_sum_value(short_sum_of(INFINITY)) == INFINITY);
    CHECK(short_sum_value(short_sum_of(NAN)) == -INFINITY);
}

TEST(any_grouping_gives_one_sum_which_is_near_the_exact_one)
{
    enum { TERMS = 40, GROUPS = 5 };
    for (uint64_t seed = 0; seed < 2000; seed++) {
        struct random random = {seed};
        struct short_sum in_turn = {0}, groups[GROUPS] = {{0}}, grouped = {0};
        struct exact_sum exact = {{0}};
        double largest = 0;
        for (size_t k = 0; k < TERMS; k++) {
            const double term = ldexp(random_between(&random, -1, 1),
                                      (int)random_below(&random, 1 + seed % 200) - 60);
            struct short_sum *group = &groups[random_below(&random, GROUPS)];
            in_turn = short_sum_add(in_turn, short_sum_of(term));
            *group = short_sum_add(short_sum_of(term), *group);
            exact_sum_add(&exact, term);
            largest = fmax(largest, fabs(term));
        }
        for (size_t k = 0; k < GROUPS; k++)
            grouped = short_sum_add(grouped, groups[k]);
        CHECK(memcmp(&grouped, &in_turn, sizeof grouped) == 0);
        /* Each term loses under a last bit of the largest, and each value is then rounded. */
        const double sum = exact_sum_value(&exact);
        CHECK(fabs(short_sum_value(grouped) - sum) <=
              DBL_EPSILON * (TERMS * largest + 2 * fabs(sum)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_term_comes_back_exactly),
        cmocka_unit_test(any_grouping_gives_one_sum_which_is_near_the_exact_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
