#include "race.h"

#include "bench/harness/fixture.h"
#include "bench/output/recommendation.h"
#include "bench/output/results.h"
#include "bench/subjects/plugins/plugin_subject.h"
#include "lib/internal.h"
#include "suite/util/json.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum race_stage { KERNELS, SCHEDULES_AND_THREADS, TILES_AND_PLACEMENTS, FINAL };

struct race_state {
    const struct race_options *options;
    struct race_result *result;
    struct failure *failure;
    struct fixture fixture;
    uint64_t began;
    struct contest contest;
    struct subject *subjects; /* one for each entrant */
};

/* Null if the race cannot go on. A variant is verified once, and may win if it passes. */
static struct entrant *entrant_for(struct race_state *state, struct variant variant,
                                   struct failure *failure)
{
    const struct problem *problem = &state->fixture.problem;
    struct contest *contest = &state->contest;
    const struct subject named =
        (has_tolerance(problem->settings) ? converging_variant : variant_subject)(problem, variant);
    for (size_t k = 0; k < contest->entrant_count; k++)
        if (strcmp(state->subjects[k].name, named.name) == 0)
            return &contest->entrants[k];
    if (contest->entrant_count == MOST_ENTRANTS) {
        failure_write(failure, "there are over %d variants to race; shorten a list", MOST_ENTRANTS);
        return NULL;
    }
    struct subject *subject = &state->subjects[contest->entrant_count];
    struct entrant *entrant = &contest->entrants[contest->entrant_count++];
    *subject = named;
    const enum readiness readiness = fixture_prepare(&state->fixture, subject, failure);
    entrant->variant = subject->variant;
    entrant->may_win = readiness == SUBJECT_READY;
    state->result->raced += entrant->may_win;
    if (readiness == SUBJECT_READY || readiness == SUBJECT_UNCONVERGED)
        state->result->reached = subject->reached;
    if (readiness == SUBJECT_WRONG)
        json_array_append_new(state->result->failed, json_pack("{s:s, s:o}", "variant", named.name,
                                                               "reason", json_text(failure->text)));
    return readiness == SUBJECT_ERROR ? NULL : entrant;
}

static bool add_variant(struct race_state *state, struct variant variant, struct failure *failure)
{
    if (!variant.schedule || !variant.schedule->takes_tile)
        variant.tile = 0;
    struct entrant *entrant = entrant_for(state, variant, failure);
    if (entrant && entrant->may_win)
        contest_enter(&state->contest, entrant);
    return entrant != NULL;
}

static double seconds_spent(void *context)
{
    return (double)(clock_ns() - ((const struct race_state *)context)->began) * 1e-9;
}

/* In nanoseconds for a contact. It is the mean over a turn, as in `run`: the median would hide the
 * solves in which a thread waits for its core. */
static double time_subject(struct race_state *state, struct subject *subject, double seconds)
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
        return -1;
    return 1e9 * price_of(pricing, first.mean, later.mean) / subject->units;
}

static double time_entrant(void *context, size_t entrant, double seconds)
{
    struct race_state *state = context;
    return time_subject(state, &state->subjects[entrant], seconds);
}

/* The heats leave most of the time to the final. */
static bool run_heat(struct race_state *state)
{
    const double now = seconds_spent(state);
    return contest_heat(&state->contest, now + (state->options->seconds - now) / 7);
}

static bool vary_schedule_and_threads(struct race_state *state, struct variant variant,
                                      struct failure *failure)
{
    const struct selection *selection = &state->options->selection;
    const bool pairs = state->fixture.problem.set->pair_step;
    bool good = true;
    for (size_t s = 0; good && s < (pairs ? 1 : selection->schedule_count); s++) {
        for (size_t t = 0; good && t < selection->thread_count; t++) {
            variant.schedule = pairs ? NULL : selection->schedules[s];
            variant.threads = selection->threads[t];
            variant.tile = selection->tiles[0];
            good = add_variant(state, variant, failure);
        }
    }
    return good;
}

static bool vary_tile_and_placement(struct race_state *state, struct variant variant,
                                    struct failure *failure)
{
    const struct selection *selection = &state->options->selection;
    const size_t fewest_tiles = 4;
    bool good = true;
    for (size_t t = 0; good && t < selection->tile_count; t++) {
        for (size_t p = 0; good && p < (variant.threads > 1 ? selection->placement_count : 1);
             p++) {
            variant.tile = selection->tiles[t];
            variant.placement = selection->placements[p];
            good = (size_t)variant.tile * fewest_tiles > state->fixture.problem.set->contacts ||
                   add_variant(state, variant, failure);
        }
    }
    return good;
}

/* All kernels get one schedule and count of threads: the library's own, if the lists allow. */
static bool vary_kernel(struct race_state *state, struct variant chosen, struct failure *failure)
{
    const struct selection *selection = &state->options->selection;
    struct variant variant = {NULL, chosen.schedule ? selection->schedules[0] : NULL,
                              selection->threads[0], selection->placements[0], selection->tiles[0]};
    for (size_t k = 0; k < selection->schedule_count; k++)
        variant.schedule =
            selection->schedules[k] == chosen.schedule ? chosen.schedule : variant.schedule;
    for (size_t k = 0; k < selection->thread_count; k++)
        variant.threads =
            selection->threads[k] == chosen.threads ? chosen.threads : variant.threads;
    bool good = true;
    for (size_t k = 0; good && k < selection->kernel_count; k++) {
        variant.kernel = selection->kernels[k];
        good = add_variant(state, variant, failure);
    }
    for (size_t k = 0; good && state->contest.count == 0 && k < selection->kernel_count; k++) {
        variant.kernel = selection->kernels[k];
        good = vary_schedule_and_threads(state, variant, failure);
    }
    return good && (state->contest.count > 0 ||
                    FAIL(failure, "%s: no variant that was asked for runs as named: %s",
                         state->fixture.problem.set->label, failure->text));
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

/* A kernel dropped in one unlucky stage is tried again, with the leader's other settings. */
static bool cross_with_kernels(struct race_state *state, const struct kernel *const *kernels,
                               size_t count, struct failure *failure)
{
    struct variant variant = state->contest.field[0]->variant;
    bool good = true;
    for (size_t k = 0; good && k < count; k++) {
        variant.kernel = kernels[k];
        good = add_variant(state, variant, failure);
    }
    return good;
}

static bool run_stages(struct race_state *state, struct failure *failure)
{
    struct contest *contest = &state->contest;
    const struct race_options *options = state->options;
    struct variant chosen = solver_chosen(state->fixture.solver);
    chosen.threads = state->fixture.by_default.threads;
    struct entrant *usual = entrant_for(state, chosen, failure);
    if (!usual)
        return false;
    /* All that race have the same bits, so none would get further. */
    const carom_verdict verdict = state->result->reached.verdict;
    if (verdict != CAROM_VERDICT_NONE && verdict != CAROM_VERDICT_CONVERGED)
        return true;
    /* The default runs in the final for its margin, and can win only if the lists allow it. */
    contest->by_default = usual->may_win ? usual : NULL;
    usual->may_win &=
        options->admits_default ||
        was_asked_for(&options->selection, &state->fixture.problem, state->subjects[0].name);
    bool good = vary_kernel(state, chosen, failure) && run_heat(state);
    const struct kernel *kernels[SURVIVORS];
    const size_t kernel_count = good ? contest->count : 0;
    for (size_t k = 0; k < kernel_count; k++)
        kernels[k] = contest->field[k]->variant.kernel;
    for (enum race_stage stage = SCHEDULES_AND_THREADS; good && stage < FINAL; stage++) {
        for (size_t k = 0, survivors = contest->count; good && k < survivors; k++)
            good = (stage == SCHEDULES_AND_THREADS
                        ? vary_schedule_and_threads
                        : vary_tile_and_placement)(state, contest->field[k]->variant, failure);
        good = good && run_heat(state);
    }
    good = good && cross_with_kernels(state, kernels, kernel_count, failure);
    fixture_close_verifier(&state->fixture);
    return good && contest_final(contest, options->seconds, &state->result->decision);
}

static enum readiness time_against(struct race_state *state, struct subject *chosen,
                                   struct subject *subject, json_t *entry)
{
    enum { ROUNDS = 9, FEWEST_ROUNDS = 3 };
    const double turn = 0.005, deadline = seconds_spent(state) + state->options->seconds / 10;
    double ours[ROUNDS], its[ROUNDS];
    size_t count = 0;
    for (; count < ROUNDS && (count < FEWEST_ROUNDS || seconds_spent(state) < deadline); count++) {
        if ((ours[count] = time_subject(state, chosen, turn)) < 0)
            return SUBJECT_ERROR;
        if ((its[count] = time_subject(state, subject, turn)) < 0)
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
        &state->subjects[entrant_for(state, choice, state->failure) - state->contest.entrants];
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
    struct race_state state = {
        .options = options,
        .result = result,
        .failure = failure,
        .began = clock_ns(),
        .contest = {time_entrant, seconds_spent, &state, .random = {1},
                    .entrants = calloc(MOST_ENTRANTS, sizeof(struct entrant))},
        .subjects = calloc(MOST_ENTRANTS, sizeof *state.subjects)};
    const bool good =
        ((state.subjects && state.contest.entrants) || FAIL(failure, "out of memory")) &&
        fixture_open(&state.fixture, solver, problem, failure) && run_stages(&state, failure) &&
        race_plugins(&state);
    fixture_close(&state.fixture);
    free(state.contest.entrants);
    free(state.subjects);
    return good;
}
