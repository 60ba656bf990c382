#include "ranking.h"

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

struct demand case_demand(const struct heat *heat, const struct timed_case *timed)
{
    const struct contender *contender = timed->contender;
    /* The baseline skips the pairs that separate, so the count of operations is not its own. */
    if (contender->role > ROLE_BASELINE ||
        (contender->role == ROLE_BASELINE && heat->set->pair_step))
        return (struct demand){NAN, NAN};
    const bool stays_in_cache =
        contender->variant.schedule == &schedule_tiled && heat->colour_size[OVERFLOW_COLOUR] == 0;
    const struct demand whole =
        stage_demand(heat->set, timed->stage, heat->options->settings.sweeps, !stays_in_cache);
    const double units_per_contact = timed->units / contender->units;
    return (struct demand){whole.bytes / units_per_contact, whole.operations / units_per_contact};
}

struct limit_share limit_share(const struct heat *heat, const struct timed_case *timed)
{
    const int threads = timed->contender->variant.threads;
    const struct timed_case *stream = find(heat, ROLE_BANDWIDTH, TIMED_LIMIT, threads, 0);
    const struct timed_case *peak =
        find(heat, ROLE_ARITHMETIC, TIMED_LIMIT, threads, timed->contender->width);
    const struct demand demand = case_demand(heat, timed);
    if (isnan(demand.bytes) || !stream || !peak)
        return (struct limit_share){NULL, NAN};

    double moving = demand.bytes * speed_up(heat, timed, stream).median;
    double computing = demand.operations * speed_up(heat, timed, peak).median;
    return moving > computing ? (struct limit_share){"bandwidth", moving}
                              : (struct limit_share){"arithmetic", computing};
}

static double margin(const struct heat *heat, const struct timed_case *timed,
                     const struct timed_case *against)
{
    return speed_up(heat, timed, against).median;
}

static double lag(const struct heat *heat, const struct timed_case *best,
                  const struct timed_case *timed)
{
    return !best || timed == best ? 0 : margin(heat, best, timed);
}

bool ranks_before(const struct heat *heat, const struct timed_case *best,
                  const struct timed_case *timed, const struct timed_case *other)
{
    const double own = lag(heat, best, timed), its = lag(heat, best, other);
    return own < its || (own == its && timed < other);
}

static bool competes(const struct timed_case *timed, enum timed_stage stage)
{
    return timed->stage == stage && timed->contender->role == ROLE_VARIANT;
}

struct podium podium(const struct heat *heat, enum timed_stage stage)
{
    const struct timed_case *end = heat->cases + heat->case_count;
    struct podium top = {NULL, NULL, NULL};
    /* One that beats all the others takes the lead in its turn, and keeps it. */
    for (const struct timed_case *timed = heat->cases; timed < end; timed++) {
        if (!competes(timed, stage))
            continue;
        if (timed->contender->is_default)
            top.usual = timed;
        if (!top.best || margin(heat, top.best, timed) < 1)
            top.best = timed;
    }
    /* Three in a tie can each beat the next. That is no reason to leave the default. */
    if (margin(heat, top.best, top.usual) < 1)
        top.best = top.usual;
    for (const struct timed_case *timed = heat->cases; timed < end; timed++)
        if (competes(timed, stage) && timed != top.best && margin(heat, top.best, timed) >= 1 &&
            (!top.runner_up || ranks_before(heat, top.best, timed, top.runner_up)))
            top.runner_up = timed;
    return top;
}
