/* Verifies the subjects, then times them. */
#include "rounds.h"

#include "fixture.h"
#include "lib/internal.h"
#include "shim.h"
#include "suite/util/progress.h"
#include "suite/util/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void drop_cases_of(struct rounds *rounds, const struct subject *subject)
{
    size_t kept = 0;
    for (size_t k = 0; k < rounds->case_count; k++)
        if (rounds->cases[k].subject != subject)
            memmove(&rounds->cases[kept++], &rounds->cases[k], sizeof *rounds->cases);
    rounds->case_count = kept;
}

static bool prepare_all(struct rounds *rounds, struct fixture *fixture, struct failure *failure)
{
    for (size_t k = 0; k < rounds->subject_count; k++) {
        struct subject *subject = &rounds->subjects[k];
        progress_show("verifying", k, rounds->subject_count);
        enum readiness readiness = fixture_prepare(fixture, subject, failure);
        if (readiness == SUBJECT_ERROR)
            return false;
        if (readiness == SUBJECT_READY)
            continue;
        rounds->refusals[rounds->refusal_count++] =
            (struct refusal){subject, readiness == SUBJECT_WRONG, *failure};
        drop_cases_of(rounds, subject);
    }
    return true;
}

struct turn {
    struct subject *subject;
    struct fixture *fixture;
    enum timed_stage stage;
};

static double take_turn(void *context)
{
    const struct turn *turn = context;
    return turn->subject->ops->time(turn->subject, turn->fixture, turn->stage);
}

/* An untimed turn fills the caches and wakes the threads. A long one needs no such help. */
static bool warm_up(const struct rounds *rounds, struct timed_case *timed, struct turn *turn)
{
    const double most_iterations = 100000;
    const size_t past_any_cache = 4000000;
    if (rounds->set && rounds->set->contacts >= past_any_cache &&
        timed->subject->role != ROLE_ARITHMETIC)
        timed->iterations = 1;
    if (timed->iterations == 1)
        return true;
    uint64_t start = clock_ns();
    bool good = take_turn(turn) >= 0;
    double seconds = (double)(clock_ns() - start + 1) * 1e-9;
    if (rounds->count == 0)
        timed->iterations =
            seconds > 5 * rounds->options->least_seconds
                ? 1
                : (int64_t)fmin(2 + rounds->options->least_seconds / seconds, most_iterations);
    return good;
}

static bool time_case(const struct rounds *rounds, struct timed_case *timed, struct turn turn)
{
    const struct subject *subject = turn.subject;
    struct fixture *fixture = turn.fixture;
    const size_t round = rounds->count;
    struct shim_result result;
    if (!warm_up(rounds, timed, &turn))
        return false;
    fixture->waited_seconds = 0;
    if (!shim_measure(timed->name, take_turn, &turn, timed->iterations, &result))
        return false;
    timed->units = subject->units * (timed->stage == TIMED_SWEEP ? fixture->settings.sweeps : 1);
    timed->ns_per_unit[round] = result.seconds * 1e9 / timed->units;
    timed->cpu_seconds[round] = result.cpu_seconds;
    timed->waiting[round] = fixture->waited_seconds /
                            (result.seconds * (double)result.iterations * subject->variant.threads);
    if (round > 0)
        return true;

    /* Reading counters takes system calls, so it has a turn of its own that is not timed. */
    const bool counted = rounds->options->counters && subject->role <= ROLE_BASELINE;
    stopwatch_open(&fixture->watch, counted ? subject->variant.threads : 0);
    bool good = !counted || take_turn(&turn) >= 0;
    for (size_t k = 0; k < COUNTERS; k++)
        timed->counts[k] = fixture->watch.counts[k] / timed->units;
    stopwatch_close(&fixture->watch);
    return good;
}

static bool time_subject(const struct rounds *rounds, struct subject *subject,
                         struct fixture *fixture, struct failure *failure)
{
    bool active = !subject->ops->activate;
    for (struct timed_case *timed = rounds->cases; timed < rounds->cases + rounds->case_count;
         timed++) {
        if (timed->subject != subject)
            continue;
        if (!active && !subject->ops->activate(subject, fixture, failure))
            return false;
        active = true;
        if (!time_case(rounds, timed, (struct turn){subject, fixture, timed->stage}))
            return FAIL(failure, "%s failed while it was timed: %s", timed->name,
                        carom_last_error(fixture->solver)->message);
    }
    return true;
}

/* Each round takes the subjects in a new order, so that drift hits all alike. */
static bool run_rounds(struct rounds *rounds, struct fixture *fixture, struct failure *failure)
{
    const size_t count = rounds->subject_count, asked = (size_t)rounds->options->repetitions;
    const double least_rounds = 3, most_rounds = 9, budget_ns = 60e9;
    const uint64_t start = clock_ns();
    size_t planned = asked ? asked : (size_t)least_rounds;
    struct random random = {1};
    uint32_t *order = calloc(count + 1, sizeof *order);
    bool good = order || FAIL(failure, "out of memory");
    for (; good && rounds->count < planned; rounds->count++) {
        random_order(&random, order, count);
        for (size_t k = 0; good && k < count; k++) {
            progress_show("timing", rounds->count * count + k, planned * count);
            good = time_subject(rounds, &rounds->subjects[order[k]], fixture, failure);
        }
        if (!asked && rounds->count == 0)
            planned = (size_t)fmax(least_rounds,
                                   fmin(most_rounds, budget_ns / (double)(clock_ns() - start)));
    }
    free(order);
    return good;
}

bool rounds_run(struct rounds *rounds, carom_solver *solver, struct failure *failure)
{
    struct fixture fixture;
    bool good = fixture_open(&fixture, solver, rounds->set, rounds->options->settings, failure);
    if (good && rounds->set && !rounds->set->pair_step)
        memcpy(rounds->colour_size, solver_plan(solver)->colour_size, sizeof rounds->colour_size);
    good = good && prepare_all(rounds, &fixture, failure);
    fixture_close_verifier(&fixture);
    good = good && run_rounds(rounds, &fixture, failure);
    fixture_close(&fixture);
    return good;
}
