/* Readies a set for its subjects, and gives them short turns on it. */
#ifndef CAROM_BENCH_HARNESS_FIXTURE_H
#define CAROM_BENCH_HARNESS_FIXTURE_H

#include "bench/subjects/subject.h"

/* Solves the set once with the default options. It may be null. Close the fixture either way. */
bool fixture_open(struct fixture *fixture, carom_solver *solver, const struct set *set,
                  struct settings settings, struct failure *failure);
void fixture_close(struct fixture *fixture);

/* Verifies a subject, and builds its state. The first call works out the reference, which
 * fixture_close_verifier frees. */
enum readiness fixture_prepare(struct fixture *fixture, struct subject *subject,
                               struct failure *failure);
void fixture_close_verifier(struct fixture *fixture);

struct turn_time {
    double median, least; /* seconds; negative if the subject failed */
};

/* For a subject that is active: one iteration to warm up, then as many as fit in that time. */
struct turn_time fixture_time(struct fixture *fixture, struct subject *subject,
                              enum timed_stage stage, double least_seconds,
                              struct failure *failure);

#endif
