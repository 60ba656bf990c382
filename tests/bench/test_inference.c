/* The gate's intervals: against tables, and against how often they miss. */
#include "support.h"

#include "bench/compare/inference.h"

/* Skewed, with a long tail, and a median of 1. */
static double noise(struct random *random)
{
    const double share = random_between(random, 0, 1);
    return share < 0.5 ? 0.98 + 0.04 * share : 1 / (2 - 2 * share + 1e-9);
}

TEST(looking_after_every_pair_stays_within_the_risk)
{
    enum { TRIALS = 2000, PAIRS = 60 };
    const double risk = 0.1;
    struct random random = {1};
    size_t missed = 0, missed_by_fixed = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        struct sample ratios = {.count = 0};
        bool misses = false, fixed_misses = false;
        for (size_t pair = 0; pair < PAIRS; pair++) {
            sample_add(&ratios, noise(&random));
            const struct estimate any_time = sequential_median(&ratios, risk);
            const struct estimate fixed = estimate_median(ratios.values, ratios.count);
            misses |= any_time.low > 1 || any_time.high < 1;
            fixed_misses |= ratios.count >= 6 && (fixed.low > 1 || fixed.high < 1);
        }
        missed += misses;
        missed_by_fixed += fixed_misses;
        sample_release(&ratios);
    }
    /* An ordinary interval, even at half the risk, does not survive such looking. */
    EXPECT(missed > TRIALS / 100 && missed < risk * TRIALS && missed_by_fixed > risk * TRIALS,
           "%zu and %zu", missed, missed_by_fixed);
}

TEST(too_few_pairs_bound_nothing)
{
    struct sample ratios = {.count = 0};
    for (size_t pairs = 1; pairs <= 10; pairs++) {
        sample_add(&ratios, 2);
        /* The evidence is C(2n, n) / 2^n, which passes 100 between 9 and 10. */
        const struct estimate estimate = sequential_median(&ratios, 0.01);
        CHECK(estimate.median == 2 && (pairs < 10 ? isinf(estimate.high) : estimate.low == 2));
    }
    sample_release(&ratios);
}

TEST(the_interval_of_two_samples_follows_mann_and_whitneys_table)
{
    /* Sizes, and the largest U that is significant at 5%, two-sided; -1 for none. */
    static const int table[][3] = {{3, 4, -1},  {4, 4, 0},    {5, 5, 2},
                                   {8, 12, 22}, {10, 10, 23}, {20, 20, 127}};
    for (size_t k = 0; k < COUNT_OF(table); k++) {
        struct sample above = {.count = 0}, below = {.count = 0};
        const int n = table[k][0], m = table[k][1], critical = table[k][2];
        /* The ratios are the powers of 2 from 0 to n * m - 1, so each tells its own rank. */
        for (int i = 0; i < n; i++)
            sample_add(&above, ldexp(1, i * m));
        for (int j = 0; j < m; j++)
            sample_add(&below, ldexp(1, -j));
        const struct estimate ratio = unpaired_ratio(&above, &below, 0.05);
        CHECK(ratio.low == (critical < 0 ? 0 : ldexp(1, critical)));
        CHECK(ratio.high == (critical < 0 ? INFINITY : ldexp(1, n * m - 1 - critical)));
        sample_release(&above);
        sample_release(&below);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(looking_after_every_pair_stays_within_the_risk),
        cmocka_unit_test(too_few_pairs_bound_nothing),
        cmocka_unit_test(the_interval_of_two_samples_follows_mann_and_whitneys_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
