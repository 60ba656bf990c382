#include "standings.h"

#include "demand.h"

#include <math.h>

const struct timed_case *case_of(const struct heat *heat, const struct contender *contender,
                                 enum timed_stage stage)
{
    for (size_t k = 0; k < heat->case_count; k++)
        if (heat->cases[k].contender == contender && heat->cases[k].stage == stage)
            return &heat->cases[k];
    return NULL;
}

struct estimate case_time(const struct heat *heat, const struct timed_case *timed)
{
    return estimate_median(timed->ns_per_unit, heat->rounds);
}

struct estimate speed_up(const struct heat *heat, const struct timed_case *timed,
                         const struct timed_case *against)
{
    if (!timed || !against)
        return (struct estimate){NAN, NAN, NAN};
    return estimate_ratio(against->ns_per_unit, timed->ns_per_unit, heat->rounds);
}

/* A width of 0 matches any. */
static const struct timed_case *find(const struct heat *heat, enum role role,
                                     enum timed_stage stage, int threads, size_t width)
{
    for (const struct timed_case *timed = heat->cases; timed < heat->cases + heat->case_count;
         timed++)
        if (timed->contender->role == role && timed->stage == stage &&
            timed->contender->variant.threads == threads &&
            (width == 0 || timed->contender->width == width))
            return timed;
    return NULL;
}

struct estimate speed_up_over_plain(const struct heat *heat, const struct timed_case *timed)
{
    /* A peer counts two boxes' two points as one contact, so its unit is not the baseline's. */
    bool comparable =
        heat->set && !(timed->contender->role == ROLE_PEER && heat->set->outline == OUTLINE_BOXES);
    return speed_up(heat, timed, comparable ? find(heat, ROLE_BASELINE, timed->stage, 1, 0) : NULL);
}

struct limit_share limit_share(const struct heat *heat, const struct timed_case *timed)
{
    const struct contender *contender = timed->contender;
    const int threads = contender->variant.threads, sweeps = heat->options->settings.sweeps;
    const struct timed_case *stream = find(heat, ROLE_BANDWIDTH, TIMED_LIMIT, threads, 0);
    const struct timed_case *peak =
        find(heat, ROLE_ARITHMETIC, TIMED_LIMIT, threads, contender->width);
    /* The baseline skips the pairs that separate, so the count of operations is not its own. */
    const bool counted = contender->role == ROLE_VARIANT ||
                         (contender->role == ROLE_BASELINE && !heat->set->pair_step);
    if (!counted || !stream || !peak)
        return (struct limit_share){NULL, NAN};

    const bool stays_in_cache =
        contender->variant.schedule == &schedule_tiled && heat->colour_size[OVERFLOW_COLOUR] == 0;
    const struct demand demand = stage_demand(heat->set, timed->stage, sweeps, !stays_in_cache);
    const double units_per_contact = timed->units / contender->units;
    double moving = demand.bytes / units_per_contact * speed_up(heat, timed, stream).median;
    double computing = demand.operations / units_per_contact * speed_up(heat, timed, peak).median;
    return moving > computing ? (struct limit_share){"bandwidth", moving}
                              : (struct limit_share){"arithmetic", computing};
}

bool ranks_before(const struct heat *heat, const struct timed_case *timed,
                  const struct timed_case *other)
{
    double own = case_time(heat, timed).median, its = case_time(heat, other).median;
    return own < its || (own == its && timed < other);
}

struct podium podium(const struct heat *heat, enum timed_stage stage)
{
    struct podium podium = {NULL, NULL, NULL};
    for (const struct timed_case *timed = heat->cases; timed < heat->cases + heat->case_count;
         timed++) {
        if (timed->stage != stage || timed->contender->role != ROLE_VARIANT)
            continue;
        if (timed->contender->is_default)
            podium.usual = timed;
        if (!podium.best || ranks_before(heat, timed, podium.best)) {
            podium.runner_up = podium.best;
            podium.best = timed;
        } else if (!podium.runner_up || ranks_before(heat, timed, podium.runner_up)) {
            podium.runner_up = timed;
        }
    }
    return podium;
}
