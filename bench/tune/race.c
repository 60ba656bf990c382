#include "race.h"

#include "bench/harness/fixture.h"
#include "bench/output/recommendation.h"
#include "bench/output/results.h"
#include "bench/subjects/plugins/plugin_subject.h"
#include "lib/internal.h"
#include "suite/util/json.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <glib.h>

#include <math.h>

struct race_state {
    const struct race_options *options;
    struct race_result *result;
    struct failure *failure;
    struct fixture fixture;
    uint64_t began;
    struct contest contest;
    struct subject *subjects; /* one for each entrant */
};

/* A variant is verified once, and may win if it passes. */
static bool admit(void *context, size_t entrant)
{
    struct race_state *state = context;
    const struct problem *problem = &state->fixture.problem;
    struct subject *subject = &state->subjects[entrant];
    *subject = (has_tolerance(problem->settings) ? converging_variant : variant_subject)(
        problem, state->contest.entrants[entrant].timed.variant);
    const enum readiness readiness = fixture_prepare(&state->fixture, subject, state->failure);
    state->contest.has_failed = readiness == SUBJECT_ERROR;
    state->result->raced += readiness == SUBJECT_READY;
    if (readiness == SUBJECT_READY || readiness == SUBJECT_UNCONVERGED)
        state->result->reached = subject->reached;
    if (readiness == SUBJECT_WRONG)
        json_array_append_new(state->result->failed,
                              json_pack("{s:s, s:o}", "variant", subject->name, "reason",
                                        json_text(state->failure->text)));
    return readiness == SUBJECT_READY;
}

static double seconds_spent(void *context)
{
    return (double)(clock_ns() - ((const struct race_state *)context)->began) * 1e-9;
}

/* In nanoseconds for a contact. It is the mean over a turn, as in `run`: the median would hide the
 * solves in which a thread waits for its core. */
static struct turn_price time_subject(struct race_state *state, struct subject *subject,
                                      double seconds)
{
    struct fixture *fixture = &state->fixture;
    const struct pricing pricing = state->result->pricing;
    const bool shares = pricing.reuse > 1, warms_up = !converges_slowly(subject);
    const double each = shares ? seconds / 2 : seconds;
    const struct turn planned = {subject, pricing.first, each, warms_up},
                      solve = {subject, TIMED_SOLVE, each, warms_up};
    struct turn_time first, later = {.mean = 0};
    const double budget = 1e3 * state->options->seconds;
    progress_show("racing", (size_t)fmin(1e3 * seconds_spent(state), budget), (size_t)budget + 1);
    if (!subject->ops->activate(subject, fixture, state->failure) ||
        !fixture_time(fixture, planned, &first, state->failure) ||
        (shares && !fixture_time(fixture, solve, &later, state->failure)))
        return (struct turn_price){-1, 0};
    return (struct turn_price){1e9 * price_of(pricing, first.mean, later.mean) / subject->units,
                               first.mean * (double)first.iterations +
                                   later.mean * (double)later.iterations};
}

static struct turn_price time_entrant(void *context, size_t entrant, double seconds)
{
    struct race_state *state = context;
    return time_subject(state, &state->subjects[entrant], seconds);
}

static struct selection choices_for(struct selection selection, const struct set *set)
{
    const size_t fewest_tiles = 4, listed = selection.tile_count;
    selection.tile_count = 1;
    for (size_t k = 1; k < listed; k++)
        if ((size_t)selection.tiles[k] * fewest_tiles <= set->contacts)
            selection.tiles[selection.tile_count++] = selection.tiles[k];
    if (!procedure_of(set)->is_planned)
        selection.schedule_count = 0;
    return selection;
}

static bool was_asked_for(const struct selection *selection, const struct problem *problem,
                          const char *name)
{
    const struct set *set = problem->set;
    for (size_t k = 0; k < selection_size(selection, set); k++)
        if (strcmp(variant_subject(problem, selection_at(selection, set, k)).name, name) == 0)
            return true;
    return false;
}

static bool run_contest(struct race_state *state, struct failure *failure)
{
    struct contest *contest = &state->contest;
    const struct race_options *options = state->options;
    struct variant chosen = solver_chosen(state->fixture.solver);
    chosen.threads = state->fixture.by_default.threads;
    struct entrant *usual = contest_entrant(contest, chosen);
    if (contest->has_failed)
        return false;
    /* All that race have the same bits, so none would get further. */
    const carom_verdict verdict = state->result->reached.verdict;
    if (verdict != CAROM_VERDICT_NONE && verdict != CAROM_VERDICT_CONVERGED)
        return true;
    /* The default runs for its margin, and can win only if the lists allow it. */
    contest->by_default = usual->may_win ? usual : NULL;
    usual->may_win &=
        options->admits_default ||
        was_asked_for(&options->selection, &state->fixture.problem, state->subjects[0].name);
    if (contest_open(contest, chosen.kernel))
        return contest_run(contest, options->seconds, &state->result->decision);
    return !contest->has_failed &&
           FAIL(failure, "%s: no variant that was asked for runs as named: %s",
                state->fixture.problem.set->label, failure->text);
}

static enum readiness time_against(struct race_state *state, struct subject *chosen,
                                   struct subject *subject, json_t *entry)
{
    enum { ROUNDS = 9, FEWEST_ROUNDS = 3 };
    const double turn = 0.005, deadline = seconds_spent(state) + state->options->seconds / 10;
    double ours[ROUNDS], its[ROUNDS];
    size_t count = 0;
    for (; count < ROUNDS && (count < FEWEST_ROUNDS || seconds_spent(state) < deadline); count++) {
        if ((ours[count] = time_subject(state, chosen, turn).price) < 0)
            return SUBJECT_ERROR;
        if ((its[count] = time_subject(state, subject, turn).price) < 0)
            return SUBJECT_WRONG;
    }
    json_object_set_new(entry, "ns_per_contact", json_estimate(estimate_median(its, count)));
    describe_margin(entry, "choice", estimate_ratio(ours, its, count));
    describe_closeness(entry, subject);
    return SUBJECT_READY;
}

static bool race_plugin(struct race_state *state, struct subject *chosen, struct subject subject)
{
    const struct pricing pricing = state->result->pricing;
    struct failure *failure = state->failure;
    json_t *entry = json_pack("{s:s}", "variant", subject.name);
    json_array_append_new(state->result->plugins, entry);
    enum readiness readiness = fixture_prepare(&state->fixture, &subject, failure);
    if (readiness == SUBJECT_READY && !(subject.stages & STAGE_BIT(pricing.first))) {
        failure_write(failure, "only its sweeps can be timed, and the cost is a whole solve");
        readiness = SUBJECT_SKIPPED;
    }
    if (readiness == SUBJECT_READY)
        readiness = time_against(state, chosen, &subject, entry);
    subject_release(&subject);
    if (readiness != SUBJECT_READY)
        json_object_set_new(entry, "reason", json_text(failure->text));
    if (readiness == SUBJECT_WRONG)
        json_array_append(state->result->failed, entry);
    return readiness != SUBJECT_ERROR;
}

/* The library cannot run a plug-in, so each meets the choice only after the final. */
static bool race_plugins(struct race_state *state)
{
    const struct roster *roster = state->options->roster;
    const struct selection *selection = &state->options->selection;
    const struct problem *problem = &state->fixture.problem;
    const struct variant choice = state->result->decision.choice;
    if (!roster || !choice.kernel)
        return true;
    struct subject *chosen =
        &state->subjects[contest_entrant(&state->contest, choice) - state->contest.entrants];
    bool good = true;
    for (const struct plugin *plugin = roster->plugins; plugin < roster->plugins + roster->count;
         plugin++)
        for (size_t k = 0;
             good && is_from_file(plugin) && k < count_plugin_subjects(plugin, problem, selection);
             k++)
            good = race_plugin(state, chosen, plugin_subject_at(plugin, problem, selection, k));
    return good;
}

bool race(struct race_result *result, carom_solver *solver, const struct problem *problem,
          const struct race_options *options, struct failure *failure)
{
    const struct set *set = problem->set;
    *result = (struct race_result){.pricing = pricing_of(problem, options->reuse),
                                   .failed = json_array(),
                                   .plugins = json_array()};
    if (set->contacts == 0)
        return FAIL(failure, "%s: there are no contacts to time", set->label);
    g_autofree struct entrant *entrants = calloc(MOST_ENTRANTS, sizeof *entrants);
    g_autofree struct subject *subjects = calloc(MOST_ENTRANTS, sizeof *subjects);
    struct race_state state = {options, result, failure, .began = clock_ns(), .subjects = subjects};
    state.contest = (struct contest){admit,   time_entrant,  seconds_spent,
                                     &state,  .random = {1}, choices_for(options->selection, set),
                                     entrants};
    const bool good = ((subjects && entrants) || FAIL(failure, "out of memory")) &&
                      fixture_open(&state.fixture, solver, problem, failure) &&
                      run_contest(&state, failure) && race_plugins(&state);
    fixture_close(&state.fixture);
    return good;
}
