/* Readies a set for its contenders, and gives them short turns on it. */
#ifndef CAROM_BENCH_HARNESS_FIXTURE_H
#define CAROM_BENCH_HARNESS_FIXTURE_H

#include "bench/subjects/subject.h"

/* Solves the set once with the default options. It may be null. Close the arena either way. */
bool arena_open(struct arena *arena, carom_solver *solver, const struct set *set,
                struct settings settings, struct failure *failure);
void arena_close(struct arena *arena);

/* The first admission works out the reference, which arena_stop_admitting frees. */
enum admission arena_admit(struct arena *arena, struct contender *contender,
                           struct failure *failure);
void arena_stop_admitting(struct arena *arena);

struct turn_time {
    double median, least; /* seconds; negative if the contender failed */
};

/* For a contender that has entered: one iteration to warm up, then as many as fit in that time. */
struct turn_time arena_time(struct arena *arena, struct contender *contender,
                            enum timed_stage stage, double least_seconds, struct failure *failure);

#endif
