#include "ranking.h"

#include "bench/subjects/peers/peer.h"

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

struct estimate case_time(const struct rounds *rounds, const struct timed_case *timed)
{
    return estimate_median(timed->ns_per_unit, rounds->count);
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

struct estimate speed_up_over_plain(const struct rounds *rounds, const struct timed_case *timed)
{
    /* A peer counts two boxes' two points as one contact, so its unit is not the baseline's. */
    bool comparable = rounds->set &&
                      !(timed->subject->role == ROLE_PEER && rounds->set->outline == OUTLINE_BOXES);
    if (timed->stage != TIMED_CONVERGE && timed->subject->role == ROLE_VARIANT)
        comparable &= is_like_plain(timed->subject);
    return speed_up(rounds, timed,
                    comparable ? find(rounds, ROLE_BASELINE, timed->stage, 1, 0) : NULL);
}

static const struct timed_case *counterpart(const struct rounds *rounds,
                                            const struct timed_case *timed,
                                            const struct method *method, enum precision precision)
{
    for (const struct timed_case *other = rounds->cases; other < rounds->cases + rounds->case_count;
         other++)
        if (other != timed && other->subject->role == ROLE_VARIANT && other->stage == timed->stage &&
            other->subject->method == method && other->subject->precision == precision &&
            strcmp(other->subject->name, timed->subject->name) == 0)
            return other;
    return NULL;
}

const struct timed_case *with_gauss_seidel(const struct rounds *rounds,
                                           const struct timed_case *timed)
{
    return counterpart(rounds, timed, &method_gauss_seidel, timed->subject->precision);
}

const struct timed_case *in_single_precision(const struct rounds *rounds,
                                             const struct timed_case *timed)
{
    return counterpart(rounds, timed, timed->subject->method, PRECISION_SINGLE);
}

const struct quality *case_quality(const struct rounds *rounds, const struct timed_case *timed)
{
    const struct scene *scene =
        timed->stage == TIMED_STEP ? problem_of(rounds, timed->subject)->scene : NULL;
    return !scene                              ? NULL
           : timed->subject->role == ROLE_PEER ? &timed->subject->quality
                                               : &scene->quality;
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
            (subject->variant.threads == timed->subject->variant.threads ||
             !((const struct peer *)subject->description)->threaded))
            return other;
    }
    return NULL;
}

struct cost case_cost(const struct rounds *rounds, const struct timed_case *timed)
{
    const struct subject *subject = timed->subject;
    /* The baseline skips the pairs that separate, so the count of operations is not its own. */
    if (subject->role > ROLE_BASELINE || set_is_step(rounds->set) || timed->stage == TIMED_CONVERGE || !is_like_plain(subject) ||
        (subject->role == ROLE_BASELINE && rounds->set->pair_step))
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

static double margin(const struct rounds *rounds, const struct timed_case *timed,
                     const struct timed_case *against)
{
    return speed_up(rounds, timed, against).median;
}

static bool is_ranked(const struct timed_case *timed, enum timed_stage stage)
{
    return timed->stage == stage && timed->subject->role == ROLE_VARIANT && timed->subject->problem == 0;
}

struct ranking rank_variants(const struct rounds *rounds, enum timed_stage stage)
{
    const struct timed_case *end = rounds->cases + rounds->case_count;
    struct ranking top = {NULL, NULL, NULL};
    /* One that beats all the others takes the lead in its turn, and keeps it. */
    for (const struct timed_case *timed = rounds->cases; timed < end; timed++) {
        if (!is_ranked(timed, stage))
            continue;
        if (timed->subject->is_default)
            top.by_default = timed;
        if (!top.best || margin(rounds, top.best, timed) < 1)
            top.best = timed;
    }
    /* Three in a tie can each beat the next. That is no reason to leave the default. */
    if (margin(rounds, top.best, top.by_default) < 1)
        top.best = top.by_default;
    for (const struct timed_case *timed = rounds->cases; timed < end; timed++)
        if (is_ranked(timed, stage) && timed != top.best && margin(rounds, top.best, timed) >= 1 &&
            (!top.runner_up ||
             margin(rounds, top.best, timed) < margin(rounds, top.best, top.runner_up)))
            top.runner_up = timed;
    return top;
}
