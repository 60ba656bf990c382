/* What a user pays for a solve. Every command ranks variants by this. */
#ifndef CAROM_BENCH_HARNESS_PRICE_H
#define CAROM_BENCH_HARNESS_PRICE_H

#include "bench/subjects/subject.h"

#include <jansson.h>

/* Of `reuse` solves, one takes the stage `first`, and the others take the stage `solve`. The first
 * solve after a plan finds other things in the cache, so it is timed with that plan. */
struct pricing {
    enum timed_stage first;
    int reuse;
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

#endif
