/* Verifies the subjects, then times them. */
#include "rounds.h"

#include "fixture.h"
#include "lib/internal.h"
#include "suite/util/progress.h"
#include "suite/util/random.h"

#include <glib.h>

#include <math.h>

static void refuse(struct rounds *rounds, const struct subject *subject, enum readiness readiness,
                   const struct failure *why)
{
    struct refusal refusal = {subject, readiness, *why, ""};
    size_t kept = 0;
    for (size_t k = 0; k < rounds->case_count; k++)
        if (rounds->cases[k].subject != refusal.subject)
            memmove(&rounds->cases[kept++], &rounds->cases[k], sizeof *rounds->cases);
        else if (!*refusal.name)
            memcpy(refusal.name, rounds->cases[k].name, sizeof refusal.name);
    rounds->case_count = kept;
    rounds->refusals[rounds->refusal_count++] = refusal;
}

/* A problem's subjects are neighbours, so only one reference is in memory at a time. */
static bool prepare_all(struct rounds *rounds, struct failure *failure)
{
    for (size_t k = 0; k < rounds->subject_count; k++) {
        struct subject *subject = &rounds->subjects[k];
        struct fixture *fixture = &rounds->fixtures[subject->problem];
        progress_show("verifying", k, rounds->subject_count);
        enum readiness readiness = fixture_prepare(fixture, subject, failure);
        if (readiness == SUBJECT_ERROR)
            return false;
        if (readiness != SUBJECT_READY)
            refuse(rounds, subject, readiness, failure);
        if (k + 1 == rounds->subject_count || subject[1].problem != subject->problem)
            fixture_close_verifier(fixture);
    }
    return true;
}

/* A long iteration gains nothing from a warm-up, nor does a fairly long one whose subject has just
 * been through the same memory in another stage. */
static bool needs_warm_up(const struct rounds *rounds, const struct timed_case *timed,
                          bool follows_own_stage)
{
    const size_t past_any_cache = 4000000;
    if (timed->stage == TIMED_CONVERGE)
        return !converges_slowly(timed->subject);
    if (rounds->count == 0)
        return !rounds->set || whole_contacts(rounds->set) < past_any_cache ||
               timed->subject->role == ROLE_ARITHMETIC;
    return timed->cpu_seconds[rounds->count - 1] <=
           (follows_own_stage ? 1 : 5) * rounds->options->least_seconds;
}

/* Reading counters takes system calls, so it has an iteration of its own that is not timed. */
static void count_events(const struct rounds *rounds, struct timed_case *timed,
                         struct subject *subject, struct fixture *fixture)
{
    const bool wanted = rounds->options->counters && subject->role <= ROLE_BASELINE &&
                        subject->ranks <= 1 && !converges_slowly(subject);
    stopwatch_open(&fixture->watch, wanted ? subject->variant.threads : 0);
    const bool counted = wanted && subject->ops->time(subject, fixture, timed->stage) >= 0;
    const double steps =
        times_moving_scene(subject, timed->stage) ? (double)subject->timed_steps : 1;
    for (size_t k = 0; k < COUNTERS; k++)
        timed->counts[k] = counted ? fixture->watch.counts[k] / (steps * timed->units) : NAN;
    stopwatch_close(&fixture->watch);
}

static bool time_subject(const struct rounds *rounds, struct subject *subject,
                         struct failure *failure)
{
    struct fixture *fixture = &rounds->fixtures[subject->problem];
    const size_t round = rounds->count;
    bool active = false, good = true;
    for (struct timed_case *timed = rounds->cases; timed < rounds->cases + rounds->case_count;
         timed++) {
        if (timed->subject != subject)
            continue;
        const struct turn turn = {subject, timed->stage, rounds->options->least_seconds,
                                  needs_warm_up(rounds, timed, active)};
        struct turn_time time;
        active =
            active || !subject->ops->activate || subject->ops->activate(subject, fixture, failure);
        good = active && fixture_time(fixture, turn, &time, failure);
        if (!good)
            break;
        timed->units =
            subject->units *
            (timed->stage == TIMED_SWEEP ? subject_sweeps(subject, &fixture->problem) : 1);
        timed->ns_per_unit[round] = time.mean * 1e9 / timed->units;
        timed->cpu_seconds[round] = time.cpu;
        timed->waiting[round] = time.waiting;
        timed->iterations[round] = (double)time.iterations;
        timed->sent = fixture->sent;
        if (round == 0)
            count_events(rounds, timed, subject, fixture);
    }
    if (active && subject->ops->deactivate)
        subject->ops->deactivate(subject);
    return good;
}

/* How many rounds to have in all, if those to come take as long as the latest. */
static size_t plan_rounds(const struct rounds *rounds, uint64_t latest_ns)
{
    const double fewest = 3, most = 9;
    const double left_ns = fmax(0, (double)rounds->options->deadline - (double)clock_ns());
    if (rounds->options->repetitions)
        return (size_t)rounds->options->repetitions;
    return (size_t)fmax(fewest, fmin(most, (double)rounds->count + left_ns / (double)latest_ns));
}

/* Each round takes the subjects in a new order, so that drift hits all alike. */
static bool run_rounds(struct rounds *rounds, struct failure *failure)
{
    const size_t count = rounds->subject_count;
    struct random random = {1};
    uint32_t *order = g_new(uint32_t, count);
    bool good = true;
    for (size_t planned = plan_rounds(rounds, 1); good && rounds->count < planned;) {
        const uint64_t start = clock_ns();
        random_order(&random, order, count);
        for (size_t k = 0; good && k < count; k++) {
            progress_show("timing", rounds->count * count + k, planned * count);
            struct subject *subject = &rounds->subjects[order[k]];
            if (time_subject(rounds, subject, failure))
                continue;
            good = subject->plugin != NULL; /* the others then keep their results */
            if (good)
                refuse(rounds, subject,
                       is_from_file(subject->plugin) ? SUBJECT_WRONG : SUBJECT_SKIPPED, failure);
        }
        rounds->count++;
        planned = plan_rounds(rounds, clock_ns() - start + 1);
    }
    g_free(order);
    return good;
}

bool rounds_open_fixtures(struct rounds *rounds, carom_solver *solver, struct failure *failure)
{
    const struct problem none = {.set = NULL};
    rounds->fixture_count = rounds->set ? rounds->options->problem_count : 1;
    rounds->fixtures = g_new0(struct fixture, rounds->fixture_count);
    for (size_t k = 0; k < rounds->fixture_count; k++)
        if (!fixture_open(&rounds->fixtures[k], solver,
                          rounds->set ? &rounds->options->problems[k] : &none, failure))
            return false;
    return true;
}

bool rounds_run(struct rounds *rounds, carom_solver *solver, struct failure *failure)
{
    if (!rounds_open_fixtures(rounds, solver, failure))
        return false;
    const bool is_share = rounds->set && rounds->set->whole.ranks;
    if (rounds->set && procedure_of(rounds->set)->is_planned && !is_share)
        solver_colour_sizes(solver, rounds->colour_size);
    rounds->ordering = is_share ? ordering_hashed.name : rounds->fixtures->by_default.ordering;
    return prepare_all(rounds, failure) && run_rounds(rounds, failure);
}

void rounds_close(struct rounds *rounds)
{
    for (size_t k = 0; k < rounds->fixture_count; k++)
        fixture_close(&rounds->fixtures[k]);
    for (size_t k = 0; k < rounds->subject_count; k++)
        subject_release(&rounds->subjects[k]);
    g_free(rounds->fixtures);
    free(rounds->subjects);
    free(rounds->cases);
    free(rounds->refusals);
}
