/* Two executables, run in pairs until every case is decided or the time is up. */
#ifndef CAROM_BENCH_COMPARE_PAIRED_RUNS_H
#define CAROM_BENCH_COMPARE_PAIRED_RUNS_H

#include "callgrind.h"
#include "lib/internal.h"
#include "sampling.h"
#include "suite/util/random.h"

#include <limits.h>

struct paired_runs {
    struct comparison *comparison;
    const struct gate_options *options;
    char paths[SIDES][PATH_MAX];
    char *helps[SIDES];       /* what each prints for --help */
    long fewest_waits[SIDES]; /* in any of its processes: those of a start and an end */
    struct random random;
    uint64_t began, deadline; /* by clock_ns */
    uint64_t longest_wait;    /* for anything that OLD has finished */
    uint64_t reloading_ns;    /* spent on reading the executables anew */
};

/* A kind of executable. These return false only if the comparison cannot go on. */
struct executable_kind {
    /* Adds the cases, and settles those that cannot be compared. */
    bool (*add_all_cases)(struct paired_runs *runs, struct failure *failure);
    /* One more ratio for this case from fresh processes, and for the other open cases, or the
     * other suspects, that those can run too. Adds the time that it took to each one's seconds. */
    bool (*sample)(struct paired_runs *runs, struct gate_case *item, bool suspects_only,
                   struct failure *failure);
};

extern const struct executable_kind carom_executables, google_executables;

static inline double seconds_since(uint64_t start)
{
    return (double)(clock_ns() - start) * 1e-9;
}

static inline bool paired_runs_is_over(const struct paired_runs *runs)
{
    return clock_ns() >= runs->deadline;
}

void paired_runs_show_progress(const struct paired_runs *runs);

/* One process of one side. */
struct process {
    struct paired_runs *runs;
    enum side side;
    const struct clock_marks *marks; /* if not null, it runs under callgrind */
    struct subprocess subprocess;
    struct failure fault; /* "" if it has done no wrong, even if the budget ran out */
};

/* The lists end with null, and stand before and after the user's arguments. */
bool process_start(struct process *process, const char *const *before, const char *const *after,
                   int cpu, struct failure *failure);

/* Takes subprocess_read_line or subprocess_finish, and sets the fault. True if it is ready. */
bool process_wait(struct process *process,
                  enum subprocess_wait (*wait_for)(struct subprocess *, uint64_t));

/* Null if it has none. */
static inline const char *fault_of(const struct process *process)
{
    return *process->fault.text ? process->fault.text : NULL;
}

#endif
