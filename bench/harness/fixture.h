/* Readies a problem for its subjects, and gives them short turns on it. */
#ifndef CAROM_BENCH_HARNESS_FIXTURE_H
#define CAROM_BENCH_HARNESS_FIXTURE_H

#include "bench/subjects/subject.h"

/* Solves the set once with the default options, briefly. Close the fixture either way. */
bool fixture_open(struct fixture *fixture, carom_solver *solver, const struct problem *problem,
                  struct failure *failure);
void fixture_close(struct fixture *fixture);

/* Verifies a subject, and builds its state. The first call works out the reference, which
 * fixture_close_verifier frees. */
enum readiness fixture_prepare(struct fixture *fixture, struct subject *subject,
                               struct failure *failure);
void fixture_close_verifier(struct fixture *fixture);

/* One stage of one subject, repeated until the seconds are up, and at least once. */
struct turn {
    struct subject *subject; /* active */
    enum timed_stage stage;
    double seconds;
    bool warms_up; /* an untimed iteration first fills the caches and wakes the threads */
};

/* In seconds, for one iteration. */
struct turn_time {
    double mean, least;
    double cpu;     /* the calling thread's, with the untimed restoring of state */
    double waiting; /* the share of the threads' time */
    size_t iterations;
};

bool fixture_time(struct fixture *fixture, struct turn turn, struct turn_time *time,
                  struct failure *failure);

#endif
