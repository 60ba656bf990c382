/* What finished rounds show: speed-ups, shares of the machine's limits, and the variant to use. */
#ifndef CAROM_BENCH_ANALYSIS_RANKING_H
#define CAROM_BENCH_ANALYSIS_RANKING_H

#include "bench/harness/price.h"
#include "bench/harness/rounds.h"
#include "bench/subjects/cost_model.h"

/* Null if that stage was not timed. */
const struct timed_case *case_of(const struct rounds *rounds, const struct subject *subject,
                                 enum timed_stage stage);

/* How many times as fast `timed` is. NaN if either is null. */
struct estimate speed_up(const struct rounds *rounds, const struct timed_case *timed,
                         const struct timed_case *against);

/* The baseline's case in the same stage, or null. At a fixed count of sweeps, only a case of its
 * own method and precision has one, or a peer's. */
const struct timed_case *plain_for(const struct rounds *rounds, const struct timed_case *timed);

/* The same variant's case in the same stage, with another method or precision. It may be null. */
const struct timed_case *counterpart(const struct rounds *rounds, const struct timed_case *timed,
                                     const struct method *method, enum precision precision);

/* Null unless it is a step of a scene that was run, by us or by an engine. */
const struct quality *case_quality(const struct rounds *rounds, const struct timed_case *timed);

/* Of two steps that each have a quality. */
bool has_equal_quality(const struct rounds *rounds, const struct timed_case *timed,
                       const struct timed_case *peer);

/* The engines' steps, or the peers' solves to a tolerance, that a variant's is compared with, one
 * by one: start with a null `previous`. Each is on as many threads as the variant, or on one if the
 * peer has no more. */
const struct timed_case *next_peer(const struct rounds *rounds, const struct timed_case *timed,
                                   const struct timed_case *previous);

/* For each unit of the case's time. NaN where its work is not counted. */
struct cost case_cost(const struct rounds *rounds, const struct timed_case *timed);

/* The least time that the machine allows, over the case's time. */
struct limit_share {
    const char *limit; /* "bandwidth" or "arithmetic", whichever binds; null if not measured */
    double share;
};

struct limit_share limit_share(const struct rounds *rounds, const struct timed_case *timed);

/* These take cases in the pricing's first stage. The margin is how many times as cheap `timed` is,
 * or NaN if either is null or lacks a stage. */
struct estimate case_price(const struct rounds *rounds, struct pricing pricing,
                           const struct timed_case *timed);
struct estimate price_margin(const struct rounds *rounds, struct pricing pricing,
                             const struct timed_case *timed, const struct timed_case *against);

/* Variants' cases in the pricing's first stage. Any may be null. They are one process's, and of the
 * first problem, or to a tolerance of that with the best method and precision. The best is the
 * simplest that nothing is shown to beat, and the runner-up is the one over which its margin is
 * least. */
struct ranking {
    const struct timed_case *best, *runner_up, *by_default;
    const struct timed_case *one_thread, *threaded; /* the best on one thread, and on more */
};

struct ranking rank_variants(const struct rounds *rounds, struct pricing pricing);

#endif
