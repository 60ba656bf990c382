/* Decides among variants from their costs in interleaved rounds: heats that narrow the field, then
 * a final that confirms a winner or says that it cannot. The caller does the timing. */
#ifndef CAROM_BENCH_TUNE_CONTEST_H
#define CAROM_BENCH_TUNE_CONTEST_H

#include "bench/harness/statistics.h"
#include "suite/solve/selection.h"
#include "suite/util/random.h"

/* A winner is confirmed when it is shown to cost no more than this share over any rival. */
#define CONTEST_SLACK 0.05

enum { MOST_ENTRANTS = 1024, SURVIVORS = 3 /* of a heat */ };

struct entrant {
    struct variant variant;
    bool may_win;
    double lag; /* its cost over the fastest's, when they last met; 0 until it is timed */
    double
        costs[MOST_REPETITIONS]; /* in the current heat or final; NaN in a round that it missed */
};

struct contest {
    /* The caller sets these, and adds to the entrants as it goes. */
    double (*cost)(void *context, size_t entrant, double turn_seconds); /* negative if it failed */
    double (*seconds)(void *context);                                   /* a clock */
    void *context;
    struct random random;
    struct entrant *entrants;
    size_t entrant_count;
    struct entrant *by_default; /* null if it cannot run */

    struct entrant *field[MOST_ENTRANTS]; /* after a heat, its survivors, with the leader first */
    size_t count, rounds;
};

struct alternative {
    struct variant variant; /* its kernel is null if there is none */
    struct estimate margin; /* how many times as fast the choice is; NaN if there is none */
};

struct decision {
    /* Without a confirmed winner, the choice is the default. If that may not win, it is the entrant
     * most like it. */
    struct variant choice;
    bool decided;
    size_t rounds; /* from which the figures come: for a winner, those since it was picked */
    struct estimate cost;
    struct alternative runner_up, by_default;
};

/* For the next heat, or the final. */
void contest_enter(struct contest *contest, struct entrant *entrant);

/* These return false if a timing failed. Each has a few rounds even after its deadline. The field
 * must hold one that may win. */
bool contest_heat(struct contest *contest, double deadline);
bool contest_final(struct contest *contest, double deadline, struct decision *decision);

/* The least leads. Among variants whose lag is a tie, fewer threads come first, then fewer things
 * asked of the system, then speed. */
double contest_sort_key(const struct variant *variant, double lag);

#endif
