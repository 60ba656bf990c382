/* Searches for the best variant in interleaved rounds. The leader meets those that differ from it
 * in one way, again and again, and those that are behind drop out. The caller does the timing. */
#ifndef CAROM_BENCH_TUNE_CONTEST_H
#define CAROM_BENCH_TUNE_CONTEST_H

#include "bench/harness/price.h"
#include "suite/solve/selection.h"
#include "suite/util/random.h"

/* A winner is confirmed when it is shown to cost no more than this share over any rival. */
#define CONTEST_SLACK 0.05

enum { MOST_ENTRANTS = 1024 };

struct entrant {
    struct contender timed;
    bool may_win, runs;
    bool stays;   /* to the end, even if it is behind */
    bool has_led; /* and so has met the other kernels */
};

struct turn_price {
    double price; /* negative if the timing failed */
    double seconds;
};

struct contest {
    /* The caller sets these. `admit` readies a new entrant, and says whether it may win. */
    bool (*admit)(void *context, size_t entrant);
    struct turn_price (*time)(void *context, size_t entrant, double turn_seconds);
    double (*seconds)(void *context); /* a clock */
    void *context;
    struct random random;
    struct selection selection; /* complete; with no schedules for pairs */
    struct entrant *entrants;   /* room for MOST_ENTRANTS */
    struct entrant *by_default; /* it runs even if it may not win; null if it cannot */
    bool has_failed;            /* `admit` may set it */

    size_t count, rounds;
};

struct alternative {
    struct variant variant; /* its kernel is null if there is none */
    struct estimate margin; /* how many times as fast the choice is; NaN if there is none */
};

struct decision {
    struct variant choice; /* the simplest that nothing beats */
    bool decided;          /* it is confirmed */
    size_t rounds;         /* that it ran */
    struct estimate cost;
    struct alternative runner_up, by_default;
};

/* Admits the variant if it is new. Null if there is no room. */
struct entrant *contest_entrant(struct contest *contest, struct variant variant);

/* Enters each schedule and count of threads, with this kernel or else with the first that can run.
 * False if none can. */
bool contest_open(struct contest *contest, const struct kernel *kernel);

/* False if it failed. It has 15 to 21 rounds even after its deadline. */
bool contest_run(struct contest *contest, double deadline, struct decision *decision);

#endif
