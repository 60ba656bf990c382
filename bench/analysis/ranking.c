#include "ranking.h"

#include <glib.h>
#include <math.h>
#include <string.h>

const struct timed_case *case_of(const struct rounds *rounds, const struct subject *subject,
                                 enum timed_stage stage)
{
    for (size_t k = 0; k < rounds->case_count; k++)
        if (rounds->cases[k].subject == subject && rounds->cases[k].stage == stage)
            return &rounds->cases[k];
    return NULL;
}

static double seconds_timed(const struct timed_case *timed, size_t round)
{
    return 1e-9 * timed->ns_per_unit[round] * timed->units * timed->iterations[round];
}

struct estimate speed_up(const struct rounds *rounds, const struct timed_case *timed,
                         const struct timed_case *against)
{
    if (!timed || !against)
        return (struct estimate){NAN, NAN, NAN};
    return estimate_ratio(against->ns_per_unit, timed->ns_per_unit, rounds->count);
}

/* A width of 0 matches any. */
static const struct timed_case *find(const struct rounds *rounds, enum role role,
                                     enum timed_stage stage, int threads, size_t width)
{
    for (const struct timed_case *timed = rounds->cases; timed < rounds->cases + rounds->case_count;
         timed++)
        if (timed->subject->role == role && timed->stage == stage &&
            timed->subject->variant.threads == threads &&
            (width == 0 || timed->subject->width == width))
            return timed;
    return NULL;
}

static bool is_like_plain(const struct subject *subject)
{
    return subject->method == &method_gauss_seidel && subject->precision == PRECISION_SINGLE;
}

const struct timed_case *plain_for(const struct rounds *rounds, const struct timed_case *timed)
{
    /* An engine counts two boxes' two points as one contact, so its unit is not the baseline's. */
    bool comparable = rounds->set &&
                      !(is_engine(timed->subject->plugin) && rounds->set->outline == OUTLINE_BOXES);
    if (timed->stage != TIMED_CONVERGE && timed->subject->role == ROLE_VARIANT)
        comparable &= is_like_plain(timed->subject);
    return comparable ? find(rounds, ROLE_BASELINE, timed->stage, 1, 0) : NULL;
}

const struct timed_case *counterpart(const struct rounds *rounds, const struct timed_case *timed,
                                     const struct method *method, enum precision precision)
{
    for (const struct timed_case *other = rounds->cases; other < rounds->cases + rounds->case_count;
         other++)
        if (other != timed && other->subject->role == ROLE_VARIANT &&
            other->stage == timed->stage && other->subject->method == method &&
            other->subject->precision == precision &&
            strcmp(other->subject->name, timed->subject->name) == 0)
            return other;
    return NULL;
}

const struct quality *case_quality(const struct rounds *rounds, const struct timed_case *timed)
{
    const struct scene *scene =
        timed->stage == TIMED_STEP ? problem_of(rounds, timed->subject)->scene : NULL;
    if (scene && !timed->subject->plugin)
        return &scene->quality;
    return scene && is_engine(timed->subject->plugin) ? &timed->subject->quality : NULL;
}

bool has_equal_quality(const struct rounds *rounds, const struct timed_case *timed,
                       const struct timed_case *peer)
{
    return quality_is_equal(*case_quality(rounds, timed), *case_quality(rounds, peer));
}

const struct timed_case *next_peer(const struct rounds *rounds, const struct timed_case *timed,
                                   const struct timed_case *previous)
{
    if ((timed->stage != TIMED_STEP && timed->stage != TIMED_CONVERGE) ||
        timed->subject->role != ROLE_VARIANT)
        return NULL;
    for (const struct timed_case *other = previous ? previous + 1 : rounds->cases;
         other < rounds->cases + rounds->case_count; other++) {
        const struct subject *subject = other->subject;
        if (subject->role == ROLE_PEER && other->stage == timed->stage &&
            (other->stage != TIMED_STEP || is_engine(subject->plugin)) &&
            (subject->variant.threads == timed->subject->variant.threads ||
             !has_trait(subject->plugin, CAROM_PLUGIN_THREADED)))
            return other;
    }
    return NULL;
}

struct cost case_cost(const struct rounds *rounds, const struct timed_case *timed)
{
    const struct subject *subject = timed->subject;
    /* The baseline skips the pairs that separate, so the count of operations is not its own. */
    if (subject->role > ROLE_BASELINE || subject->ranks > 1 || procedure_of(rounds->set)->moves ||
        procedure_of(rounds->set)->is_local || timed->stage == TIMED_CONVERGE ||
        !is_like_plain(subject) ||
        (subject->role == ROLE_BASELINE && !procedure_of(rounds->set)->is_planned))
        return (struct cost){NAN, NAN};
    const bool stays_in_cache =
        subject->variant.schedule == &schedule_tiled && rounds->colour_size[OVERFLOW_COLOUR] == 0;
    const struct problem *problem = problem_of(rounds, subject);
    const struct cost whole =
        stage_cost(problem->set, timed->stage, subject_sweeps(subject, problem), !stays_in_cache);
    const double units_per_contact = timed->units / subject->units;
    return (struct cost){whole.bytes / units_per_contact, whole.operations / units_per_contact};
}

struct limit_share limit_share(const struct rounds *rounds, const struct timed_case *timed)
{
    const int threads = timed->subject->variant.threads;
    const struct timed_case *stream = find(rounds, ROLE_BANDWIDTH, TIMED_LIMIT, threads, 0);
    const struct timed_case *peak =
        find(rounds, ROLE_ARITHMETIC, TIMED_LIMIT, threads, timed->subject->width);
    const struct cost cost = case_cost(rounds, timed);
    if (isnan(cost.bytes) || !stream || !peak)
        return (struct limit_share){NULL, NAN};

    double moving = cost.bytes * speed_up(rounds, timed, stream).median;
    double computing = cost.operations * speed_up(rounds, timed, peak).median;
    return moving > computing ? (struct limit_share){"bandwidth", moving}
                              : (struct limit_share){"arithmetic", computing};
}

/* Returns for how many rounds it has a price: all, or none. */
static size_t find_prices(struct contender *contender, const struct rounds *rounds,
                          struct pricing pricing, const struct timed_case *first)
{
    const struct timed_case *later =
        first && pricing.reuse > 1 ? case_of(rounds, first->subject, TIMED_SOLVE) : first;
    if (!later)
        return 0;
    contender->variant = first->subject->variant;
    contender->is_default = first->subject->is_default;
    for (size_t k = 0; k < rounds->count; k++) {
        contender->prices[k] = price_of(pricing, first->ns_per_unit[k], later->ns_per_unit[k]);
        contender->seconds[k] = seconds_timed(first, k) + seconds_timed(later, k);
    }
    return rounds->count;
}

struct estimate case_price(const struct rounds *rounds, struct pricing pricing,
                           const struct timed_case *timed)
{
    struct contender own;
    return estimate_median(own.prices, find_prices(&own, rounds, pricing, timed));
}

struct estimate price_margin(const struct rounds *rounds, struct pricing pricing,
                             const struct timed_case *timed, const struct timed_case *against)
{
    struct contender own, other;
    return margin_over(&own, &other,
                       find_prices(&own, rounds, pricing, timed)
                           ? find_prices(&other, rounds, pricing, against)
                           : 0);
}

static bool is_ranked(const struct rounds *rounds, struct pricing pricing,
                      const struct timed_case *timed)
{
    return timed->stage == pricing.first && timed->subject->role == ROLE_VARIANT &&
           timed->subject->ranks <= 1 &&
           (timed->subject->problem == 0 || timed->stage == TIMED_CONVERGE) &&
           isfinite(case_price(rounds, pricing, timed).median);
}

/* Among a problem's variants on these counts of threads. */
static const struct timed_case *choose(const struct rounds *rounds, struct pricing pricing,
                                       size_t problem, int fewest, int most)
{
    struct contender *contenders = g_new(struct contender, rounds->case_count);
    const struct contender **field = g_new(const struct contender *, rounds->case_count);
    size_t count = 0;
    for (size_t k = 0; k < rounds->case_count; k++) {
        const struct subject *subject = rounds->cases[k].subject;
        if (is_ranked(rounds, pricing, &rounds->cases[k]) && subject->problem == problem &&
            subject->variant.threads >= fewest && subject->variant.threads <= most &&
            find_prices(&contenders[k], rounds, pricing, &rounds->cases[k]))
            field[count++] = &contenders[k];
    }
    const struct contender *choice =
        simplest_unbeaten(field, count, rounds->count, is_shown_to_beat);
    const struct timed_case *timed = choice ? &rounds->cases[choice - contenders] : NULL;
    g_free(field);
    g_free(contenders);
    return timed;
}

struct ranking rank_variants(const struct rounds *rounds, struct pricing pricing)
{
    const struct timed_case *end = rounds->cases + rounds->case_count, *cheapest = NULL;
    for (const struct timed_case *timed = rounds->cases; timed < end; timed++)
        if (is_ranked(rounds, pricing, timed) &&
            (!cheapest || price_margin(rounds, pricing, timed, cheapest).median > 1))
            cheapest = timed;
    const size_t problem = cheapest ? cheapest->subject->problem : 0;
    struct ranking top = {.best = choose(rounds, pricing, problem, 1, CAROM_MAX_THREADS),
                          .one_thread = choose(rounds, pricing, problem, 1, 1),
                          .threaded = choose(rounds, pricing, problem, 2, CAROM_MAX_THREADS)};
    if (!top.best)
        return top;
    *(top.best->subject->variant.threads > 1 ? &top.threaded : &top.one_thread) = top.best;
    double closest = INFINITY;
    for (const struct timed_case *timed = rounds->cases; timed < end; timed++) {
        if (!is_ranked(rounds, pricing, timed) || timed->subject->problem != problem)
            continue;
        if (timed->subject->is_default)
            top.by_default = timed;
        const double lead = price_margin(rounds, pricing, top.best, timed).median;
        if (timed != top.best && lead < closest) {
            top.runner_up = timed;
            closest = lead;
        }
    }
    return top;
}
