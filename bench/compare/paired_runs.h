/* Two executables, run in pairs until every case is decided or the time is up. */
#ifndef CAROM_BENCH_COMPARE_PAIRED_RUNS_H
#define CAROM_BENCH_COMPARE_PAIRED_RUNS_H

#include "bench/subprocess.h"
#include "comparison.h"
#include "lib/internal.h"
#include "suite/util/random.h"

#include <limits.h>

struct paired_runs {
    struct comparison *comparison;
    char paths[SIDES][PATH_MAX];
    bool wants_unit[SIDES]; /* Google Benchmark 1.8 and later want one after a time */
    struct random random;
    uint64_t began, deadline; /* by clock_ns */
    uint64_t longest_wait;    /* for anything that OLD has finished */
};

/* A kind of executable. These return false only if the comparison cannot go on. */
struct executable_kind {
    /* Adds the cases, and settles those that cannot be compared. */
    bool (*add_all_cases)(struct paired_runs *runs, struct failure *failure);
    /* One more ratio for each open case, of times or of instructions, from fresh processes. */
    bool (*sample)(struct paired_runs *runs, struct failure *failure);
};

extern const struct executable_kind carom_executables, google_executables;

static inline bool case_is_open(const struct gate_case *item)
{
    return item->verdict == GATE_NOISY;
}

static inline bool paired_runs_is_over(const struct paired_runs *runs)
{
    return clock_ns() >= runs->deadline;
}

/* A side's executable with these words, which end with null, and the options' arguments. With
 * `marks`, it runs under callgrind, which counts from the first function to the second. */
bool paired_runs_start(struct paired_runs *runs, enum side side, const char *const *words,
                       const char *const *marks, struct subprocess *subprocess,
                       struct failure *failure);

/* Of the latest stretch between the marks; NaN if there was none. */
double paired_runs_counted(const struct subprocess *subprocess);

/* What to make of a wait that began at `since`. Returns why the subprocess is at fault, or null if
 * it answered or the budget merely ran out. */
const char *paired_runs_fault(struct paired_runs *runs, enum side side,
                              struct subprocess *subprocess, enum subprocess_wait wait,
                              uint64_t since, struct failure *why);

/* Fails a case that a side has run before and now cannot. */
void case_fail(struct gate_case *item, enum side side, const char *why);

/* Takes one pair's costs and ratio, and judges the case anew. */
void paired_runs_record(struct paired_runs *runs, struct gate_case *item, const double costs[SIDES],
                        double ratio);

void paired_runs_show_progress(const struct paired_runs *runs);

#endif
