#include "recommendation.h"

#include "bench/analysis/ranking.h"
#include "suite/util/json.h"
#include "suite/util/text.h"

#include <math.h>

json_t *json_estimate(struct estimate estimate)
{
    if (!isfinite(estimate.median))
        return json_null();
    return json_pack("{s:o, s:o, s:o}", "median", json_number(estimate.median), "low",
                     json_number(estimate.low), "high", json_number(estimate.high));
}

void describe_margin(json_t *object, const char *rival, struct estimate margin)
{
    char over[64] = "", against[64] = "";
    append(over, sizeof over, "over_%s", rival);
    append(against, sizeof against, "against_%s", rival);
    json_object_set_new(object, over, json_estimate(margin));
    json_object_set_new(object, against,
                        isfinite(margin.median) ? json_string(standing_name(standing_of(margin)))
                                                : json_null());
}

static json_t *name_of(const struct timed_case *timed)
{
    return timed ? json_string(timed->subject->name) : json_null();
}

static json_t *describe_variant(const struct rounds *rounds, struct pricing pricing,
                                const struct timed_case *timed)
{
    if (!timed)
        return json_null();
    const struct subject *subject = timed->subject;
    json_t *speed_ups = json_object();
    for (enum timed_stage stage = TIMED_SWEEP; stage <= TIMED_TOTAL; stage++) {
        const struct timed_case *own = case_of(rounds, subject, stage);
        if (own && stage != TIMED_STORE)
            json_object_set_new(speed_ups, stage_name(stage),
                                json_estimate(speed_up(rounds, own, plain_for(rounds, own))));
    }
    char flags[256] = "";
    variant_flags(subject->variant, flags, sizeof flags);
    return json_pack("{s:o, s:s, s:s, s:s, s:i, s:o, s:o, s:o}", "variant", name_of(timed), "flags",
                     flags + 1, "kernel", subject->variant.kernel->name, "schedule",
                     schedule_name(subject->variant.schedule), "threads", subject->variant.threads,
                     "ns_per_contact", json_estimate(case_price(rounds, pricing, timed)),
                     "over_plain", speed_ups, "over_plain_in_cost",
                     json_estimate(price_margin(rounds, pricing, timed, plain_for(rounds, timed))));
}

static json_t *describe_peers(const struct rounds *rounds, const struct timed_case *step)
{
    json_t *peers = json_array();
    for (const struct timed_case *peer = NULL; (peer = next_peer(rounds, step, peer));)
        json_array_append_new(peers,
                              json_pack("{s:o, s:o, s:s, s:b}", "variant", name_of(peer), "margin",
                                        json_estimate(speed_up(rounds, step, peer)), "standing",
                                        standing_name(standing_of(speed_up(rounds, step, peer))),
                                        "equal_quality", has_equal_quality(rounds, step, peer)));
    return peers;
}

static json_t *describe_ranking(const struct rounds *rounds, struct pricing pricing)
{
    const struct ranking top = rank_variants(rounds, pricing);
    if (!top.best)
        return NULL;
    const struct subject *best = top.best->subject;
    json_t *choice = describe_variant(rounds, pricing, top.best),
           *threaded = describe_variant(rounds, pricing, top.threaded);
    if (top.threaded)
        describe_margin(threaded, "one_thread",
                        price_margin(rounds, pricing, top.threaded, top.one_thread));
    json_object_update_new(
        choice,
        json_pack("{s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o*}", "method", method_name(best->method),
                  "precision", precision_name(best->precision), "cost", json_pricing(pricing),
                  "one_thread", describe_variant(rounds, pricing, top.one_thread), "threaded",
                  threaded, "runner_up", name_of(top.runner_up), "default", name_of(top.by_default),
                  "over_peers",
                  pricing.first == TIMED_STEP ? describe_peers(rounds, top.best) : NULL));
    describe_margin(choice, "runner_up", price_margin(rounds, pricing, top.best, top.runner_up));
    describe_margin(choice, "default", price_margin(rounds, pricing, top.best, top.by_default));
    return choice;
}

void add_recommendations(json_t *set, const struct rounds *rounds)
{
    const struct rounds_options *options = rounds->options;
    /* A filter may have left out a stage of the price. What is left then serves, and is named. */
    const struct pricing fixed[] = {pricing_of(options->problems, options->reuse),
                                    {TIMED_TOTAL, 1, false},
                                    {TIMED_SOLVE, 1, false}};
    const struct pricing last =
        pricing_of(&options->problems[options->problem_count - 1], options->reuse);
    json_t *choice = NULL;
    for (size_t k = 0; !choice && k < COUNT_OF(fixed); k++)
        choice = describe_ranking(rounds, fixed[k]);
    json_object_update_new(
        set, json_pack("{s:o?, s:o?}", "recommendation", choice, "recommendation_to_tolerance",
                       last.first == TIMED_CONVERGE ? describe_ranking(rounds, last) : NULL));
}
