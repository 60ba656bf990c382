/* Two executables, run in pairs until every case is decided or the time is up. */
#ifndef CAROM_BENCH_COMPARE_PAIRED_RUNS_H
#define CAROM_BENCH_COMPARE_PAIRED_RUNS_H

#include "comparison.h"
#include "lib/machine/cpu.h"
#include "subprocess.h"
#include "suite/util/random.h"

#include <limits.h>

struct duel {
    struct comparison *comparison;
    char paths[SIDES][PATH_MAX];
    bool wants_unit[SIDES]; /* Google Benchmark 1.8 and later want one after a time */
    struct random random;
    uint64_t began, deadline; /* by clock_ns */
    uint64_t longest_wait;    /* for anything that OLD has finished */
};

/* A kind of executable. These return false only if the comparison cannot go on. */
struct duel_kind {
    /* Adds the cases, and settles those that cannot be compared. */
    bool (*admit)(struct duel *duel, struct failure *failure);
    /* One more ratio for each open case, from fresh processes. */
    bool (*sample)(struct duel *duel, struct failure *failure);
    /* The instructions of each open case. */
    bool (*count)(struct duel *duel, struct failure *failure);
};

extern const struct duel_kind carom_executables, google_executables;

static inline bool case_is_open(const struct gate_case *item)
{
    return item->verdict == GATE_NOISY;
}

static inline bool duel_is_over(const struct duel *duel)
{
    return clock_ns() >= duel->deadline;
}

/* A side's executable with these words, which end with null, and the options' arguments. With
 * `marks`, it runs under callgrind, which counts from the first function to the second. */
bool duel_start(struct duel *duel, enum side side, const char *const *words,
                const char *const *marks, struct child *child, struct failure *failure);

/* Of the latest stretch between the marks; NaN if there was none. */
double duel_counted(const struct child *child);

/* What to make of a wait that began at `since`. Returns why the child is at fault, or null if it
 * answered or the budget merely ran out. */
const char *duel_blame(struct duel *duel, enum side side, struct child *child, enum child_wait wait,
                       uint64_t since, struct failure *why);

/* Fails a case that a side has run before and now cannot. */
void case_break(struct gate_case *item, enum side side, const char *why);

/* Takes one pair's costs and ratio, and judges the case anew. */
bool duel_score(struct duel *duel, struct gate_case *item, const double costs[SIDES], double ratio,
                struct failure *failure);

void duel_report(const struct duel *duel);

#endif
