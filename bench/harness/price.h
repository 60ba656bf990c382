/* What a user pays for a solve, and which variant is worth its price. Every command ranks by this.
 */
#ifndef CAROM_BENCH_HARNESS_PRICE_H
#define CAROM_BENCH_HARNESS_PRICE_H

#include "bench/subjects/subject.h"
#include "statistics.h"

#include <jansson.h>

/* Of `reuse` solves, one takes the stage `first`, and the others take the stage `solve`. The first
 * solve after a plan finds other things in the cache, so it is timed with that plan. */
struct pricing {
    enum timed_stage first;
    int reuse;
    bool moves; /* it is a step of a moving scene */
};

/* `reuse` solves share a plan. Pairs have no plan, and a step or a solve to a tolerance is priced
 * whole, so for those it does not count. */
struct pricing pricing_of(const struct problem *problem, int reuse);

static inline double price_of(struct pricing pricing, double first, double later)
{
    return (first + (pricing.reuse - 1) * later) / pricing.reuse;
}

/* {stage, reuse, meaning} */
json_t *json_pricing(struct pricing pricing);

/* A variant's price in each round, which is NaN in a round that it missed, and the seconds for
 * which it was timed there. */
struct contender {
    struct variant variant;
    bool is_default;
    double prices[MOST_REPETITIONS], seconds[MOST_REPETITIONS];
};

static inline bool has_same_team(const struct contender *one, const struct contender *other)
{
    return one->variant.threads == other->variant.threads &&
           one->variant.placement == other->variant.placement;
}

/* How many times as cheap `own` is, in those of the rounds that both ran. NaN if there are none. */
struct estimate margin_over(const struct contender *own, const struct contender *other,
                            size_t rounds);

typedef bool beats_test(const struct contender *own, const struct contender *other, size_t rounds);

bool is_shown_to_beat(const struct contender *own, const struct contender *other, size_t rounds);

/* The simplest that nothing beats, and of equally simple ones the cheapest. Fewer threads are
 * simpler, then the default, then fewer options. Null if there are none. */
const struct contender *simplest_unbeaten(const struct contender *const *field, size_t count,
                                          size_t rounds, beats_test *beats);

#endif
