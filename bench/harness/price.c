#include "price.h"

#include "rounds.h"

struct pricing pricing_of(const struct problem *problem, int reuse)
{
    if (problem->set->pair_step)
        return (struct pricing){TIMED_SOLVE, 1};
    if (set_is_step(problem->set))
        return (struct pricing){TIMED_STEP, 1};
    if (has_tolerance(problem->settings))
        return (struct pricing){TIMED_CONVERGE, 1};
    return (struct pricing){TIMED_TOTAL, reuse > 1 ? reuse : 1};
}

json_t *json_pricing(struct pricing pricing)
{
    static const char *const meanings[TIMED_STAGES] = {
        [TIMED_SOLVE] = "a solve alone",
        [TIMED_TOTAL] = "a solve and its plan",
        [TIMED_STEP] = "a whole step with its plan",
        [TIMED_CONVERGE] = "a whole solve to the tolerance with its plan"};
    return json_pack("{s:s, s:i, s:o}", "stage", stage_name(pricing.first), "reuse", pricing.reuse,
                     "meaning",
                     pricing.reuse > 1 ? json_sprintf("a solve and 1/%d of a plan", pricing.reuse)
                                       : json_string(meanings[pricing.first]));
}
