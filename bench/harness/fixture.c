#include "fixture.h"

#include "lib/internal.h"
#include "shim.h"

#include <math.h>

static bool run_briefly(struct fixture *fixture, struct settings settings, struct variant variant,
                        struct failure *failure)
{
    const struct problem *problem = &fixture->problem;
    if (!solve_set(fixture->solver, problem->set, settings, variant, &fixture->solution,
                   &fixture->by_default, failure))
        return false;
    if (!problem->scene)
        return true;
    struct recording first = problem->scene->recording;
    struct replay replay;
    first.steps = first.timed = 1;
    const carom_status status = recording_replay(&first, fixture->solver, &fixture->watch, &replay);
    fixture->by_default = replay.outcome;
    return status == CAROM_OK || solver_failed(fixture->solver, problem->set, failure);
}

bool fixture_open(struct fixture *fixture, carom_solver *solver, const struct problem *problem,
                  struct failure *failure)
{
    const struct set *set = problem->set;
    struct settings settings = problem->settings;
    settings.sweeps = has_tolerance(settings) ? 1 : settings.sweeps;
    *fixture = (struct fixture){.problem = *problem, .solver = solver};
    if (!set || set->whole.ranks) /* a group has fixtures of its own */
        return true;
    if (!solution_create(&fixture->solution, set))
        return set_out_of_memory(set, failure);
    /* The default is a quiet machine's, so the solver forgets its stalls, and ignores new ones. */
    carom_set_executor(solver, NULL);
    return run_briefly(fixture, settings, (struct variant){.threads = 0}, failure) &&
           (fixture->by_default.threads == solver_chosen(solver).threads ||
            run_briefly(fixture, settings, solver_chosen(solver), failure));
}

void fixture_close(struct fixture *fixture)
{
    fixture_close_verifier(fixture);
    solution_release(&fixture->solution);
}

enum readiness fixture_prepare(struct fixture *fixture, struct subject *subject,
                               struct failure *failure)
{
    if (subject->reason_to_skip) {
        failure_write(failure, "%s", subject->reason_to_skip);
        return SUBJECT_SKIPPED;
    }
    if (subject->role <= ROLE_BASELINE && !subject->attempt && subject->ranks <= 1 &&
        !fixture->verifier.set &&
        !verifier_open(&fixture->verifier, fixture->solver, fixture->problem.set,
                       fixture->problem.settings, failure)) {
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

struct loop {
    struct fixture *fixture;
    struct turn turn;
    size_t calls, timed;
    uint64_t end;
    double least;
};

static bool iterate(void *context, double *seconds)
{
    struct loop *loop = context;
    const struct turn *turn = &loop->turn;
    if (loop->timed == 0) {
        loop->end = clock_ns() + (uint64_t)(turn->seconds * 1e9);
        loop->fixture->waited_seconds = 0;
    }
    const double taken = turn->subject->ops->time(turn->subject, loop->fixture, turn->stage);
    if (loop->calls++ == 0 && turn->warms_up && taken >= 0 &&
        !times_moving_scene(turn->subject, turn->stage))
        return true;
    *seconds = taken;
    loop->timed++;
    loop->least = fmin(loop->least, taken);
    return taken >= 0 && clock_ns() < loop->end;
}

bool fixture_time(struct fixture *fixture, struct turn turn, struct turn_time *time,
                  struct failure *failure)
{
    struct loop loop = {.fixture = fixture, .turn = turn, .least = INFINITY};
    struct shim_result sums;
    if (!shim_measure(iterate, &loop, &sums))
        return FAIL(failure, "out of memory while timing %s", turn.subject->name);
    if (loop.least < 0)
        return FAIL(failure, "%s failed while it was timed: %s", turn.subject->name,
                    turn.subject->plugin || turn.subject->ranks > 1
                        ? fixture->trouble.text
                        : carom_last_error(fixture->solver)->message);
    *time = (struct turn_time){.mean = sums.seconds / (double)loop.timed,
                               .least = loop.least,
                               .cpu = sums.cpu_seconds / (double)loop.calls,
                               .waiting = fixture->waited_seconds /
                                          (sums.seconds * turn.subject->variant.threads),
                               .iterations = loop.timed};
    return true;
}
