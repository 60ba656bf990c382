#include "fixture.h"

#include "lib/internal.h"
#include "statistics.h"

bool fixture_open(struct fixture *fixture, carom_solver *solver, const struct set *set,
                  struct settings settings, struct failure *failure)
{
    *fixture = (struct fixture){.set = set, .settings = settings, .solver = solver};
    if (set && !solution_create(&fixture->solution, set))
        return FAIL(failure, "%s: out of memory", set->label);
    return !set || solve_set(solver, set, settings, (struct variant){.threads = 0},
                             &fixture->solution, &fixture->by_default, failure);
}

void fixture_close(struct fixture *fixture)
{
    fixture_close_verifier(fixture);
    solution_release(&fixture->solution);
}

enum readiness fixture_prepare(struct fixture *fixture, struct subject *subject,
                               struct failure *failure)
{
    if (fixture->set && !fixture->verifier.set &&
        !verifier_open(&fixture->verifier, fixture->solver, fixture->set, fixture->settings,
                       failure)) {
        fixture_close_verifier(fixture);
        return SUBJECT_ERROR;
    }
    return subject->ops->prepare(subject, fixture, failure);
}

void fixture_close_verifier(struct fixture *fixture)
{
    verifier_close(&fixture->verifier);
    fixture->verifier = (struct verifier){.set = NULL};
}

struct turn_time fixture_time(struct fixture *fixture, struct subject *subject,
                              enum timed_stage stage, double least_seconds, struct failure *failure)
{
    double times[MOST_REPETITIONS], latest = subject->ops->time(subject, fixture, stage);
    const uint64_t end = clock_ns() + (uint64_t)(least_seconds * 1e9);
    size_t count = 0;
    while (latest >= 0 && count < MOST_REPETITIONS && (count == 0 || clock_ns() < end))
        times[count++] = latest = subject->ops->time(subject, fixture, stage);
    sort_values(times, count);
    if (latest >= 0)
        return (struct turn_time){estimate_median(times, count).median, times[0]};
    failure_write(failure, "%s failed while it was timed: %s", subject->name,
                  carom_last_error(fixture->solver)->message);
    return (struct turn_time){-1, -1};
}
