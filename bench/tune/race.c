#include "race.h"

#include "bench/harness/fixture.h"
#include "lib/internal.h"
#include "suite/util/json.h"
#include "suite/util/progress.h"
#include "suite/util/random.h"
#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CANDIDATES = 1024, SURVIVORS = 3 /* of each stage but the final */ };
enum { FEWEST_ROUNDS = 3, STAGE_ROUNDS = 9, FINAL_ROUNDS = 31 };
enum race_stage { KERNELS, SCHEDULES_AND_THREADS, TILES_AND_PLACEMENTS, FINAL, RACE_STAGES };

struct candidate {
    struct subject subject;
    bool ready;
    double costs[FINAL_ROUNDS]; /* in the current stage */
    double score;               /* its cost over the fastest's, by the median round */
};

struct race_state {
    const struct race_options *options;
    struct race_result *result;
    struct fixture fixture;
    uint64_t deadline;
    struct random random;
    struct candidate *candidates, *by_default;
    size_t candidate_count;
    struct candidate *remaining[MOST_CANDIDATES]; /* those still in the stage; the leader first */
    size_t count, rounds;
};

/* Null if the race cannot go on. A variant is verified once. */
static struct candidate *candidate_for(struct race_state *state, struct variant variant,
                                       struct failure *failure)
{
    const struct problem *problem = &state->fixture.problem;
    const struct subject subject =
        (has_tolerance(problem->settings) ? converging_variant : variant_subject)(problem, variant);
    for (size_t k = 0; k < state->candidate_count; k++)
        if (strcmp(state->candidates[k].subject.name, subject.name) == 0)
            return &state->candidates[k];
    if (state->candidate_count == MOST_CANDIDATES) {
        failure_write(failure, "there are over %d variants to race; shorten a list",
                      MOST_CANDIDATES);
        return NULL;
    }
    struct candidate *candidate = &state->candidates[state->candidate_count++];
    candidate->subject = subject;
    const enum readiness readiness = fixture_prepare(&state->fixture, &candidate->subject, failure);
    candidate->ready = readiness == SUBJECT_READY;
    state->result->raced += candidate->ready;
    if (readiness == SUBJECT_READY || readiness == SUBJECT_UNCONVERGED)
        state->result->reached = candidate->subject.reached;
    if (readiness == SUBJECT_WRONG)
        json_array_append_new(
            state->result->failed,
            json_pack("{s:s, s:o}", "variant", subject.name, "reason", json_text(failure->text)));
    return readiness == SUBJECT_ERROR ? NULL : candidate;
}

static void include_in_stage(struct race_state *state, struct candidate *candidate)
{
    for (size_t k = 0; k < state->count; k++)
        if (state->remaining[k] == candidate)
            return;
    if (candidate->ready)
        state->remaining[state->count++] = candidate;
}

static bool add_variant(struct race_state *state, struct variant variant, struct failure *failure)
{
    if (!variant.schedule || !variant.schedule->takes_tile)
        variant.tile = 0;
    struct candidate *candidate = candidate_for(state, variant, failure);
    if (candidate)
        include_in_stage(state, candidate);
    return candidate != NULL;
}

/* Seconds for a solve and its share of a plan; negative if that failed. The first solve after a
 * plan finds other things in the cache, so it is timed with it. A turn is long enough for threads
 * that slept through the last one to settle. */
static double cost_of(struct race_state *state, struct subject *subject, struct failure *failure)
{
    const double least_seconds = 0.004, reuse = state->options->reuse;
    struct fixture *fixture = &state->fixture;
    const bool plans = !fixture->problem.set->pair_step, warms_up = !converges_slowly(subject);
    const struct turn total = {subject, plans ? TIMED_TOTAL : TIMED_SOLVE, least_seconds, warms_up},
                      solve = {subject, TIMED_SOLVE, least_seconds, warms_up};
    struct turn_time first, later;
    if (!subject->ops->activate(subject, fixture, failure) ||
        !fixture_time(fixture, total, &first, failure))
        return -1;
    if (!plans || reuse == 1)
        return first.median;
    return fixture_time(fixture, solve, &later, failure)
               ? (first.median + (reuse - 1) * later.median) / reuse
               : -1;
}

static struct estimate ratio_of(const struct race_state *state, const struct candidate *candidate,
                                const struct candidate *against)
{
    return estimate_ratio(candidate->costs, against->costs, state->rounds);
}

double race_sort_key(const struct variant *variant, double score)
{
    const int oddities = (variant->placement != CAROM_PLACEMENT_NONE) + (variant->tile != 0) +
                         !variant->kernel->automatic;
    return score <= 1 + RACE_TIE ? score + oddities + 4 * (variant->threads - CAROM_MAX_THREADS - 1)
                                 : score;
}

static int by_sort_key(const void *left, const void *right)
{
    const struct candidate *one = *(struct candidate *const *)left,
                           *other = *(struct candidate *const *)right;
    const double a = race_sort_key(&one->subject.variant, one->score),
                 b = race_sort_key(&other->subject.variant, other->score);
    return (a > b) - (a < b);
}

/* Returns the fastest, which a tie may have put behind the leader. */
static const struct candidate *rank(struct race_state *state)
{
    const struct candidate *fastest = state->remaining[0];
    for (size_t k = 1; k < state->count; k++)
        if (ratio_of(state, state->remaining[k], fastest).median < 1)
            fastest = state->remaining[k];
    for (size_t k = 0; k < state->count; k++)
        state->remaining[k]->score = ratio_of(state, state->remaining[k], fastest).median;
    qsort(state->remaining, state->count, sizeof(struct candidate *), by_sort_key);
    return fastest;
}

/* One round can be spoilt by a neighbour, so the first few drop only those far behind. The
 * final keeps the runner-up and the default, for the margins. */
static void drop_slow_candidates(struct race_state *state, bool final)
{
    static const double behind[] = {3, 1.3, 1.1, 1.05, 1 + RACE_TIE};
    const double limit =
        behind[state->rounds < COUNT_OF(behind) ? state->rounds - 1 : COUNT_OF(behind) - 1];
    const struct candidate *fastest = rank(state);
    size_t kept = 0;
    for (size_t k = 0; k < state->count; k++)
        if (ratio_of(state, state->remaining[k], fastest).low <= limit ||
            (final && (k < 2 || state->remaining[k] == state->by_default)))
            state->remaining[kept++] = state->remaining[k];
    state->count = kept;
}

static bool run_stage(struct race_state *state, enum race_stage stage, struct failure *failure)
{
    const size_t most_rounds = stage == FINAL ? FINAL_ROUNDS : STAGE_ROUNDS;
    const uint64_t now = clock_ns();
    const uint64_t deadline =
        now < state->deadline
            ? now + (state->deadline - now) / (stage == FINAL ? 1 : RACE_STAGES + 1 - stage)
            : now;
    state->rounds = 0;
    while ((state->count > 1 || stage == FINAL) && state->rounds < most_rounds &&
           (state->rounds < FEWEST_ROUNDS || clock_ns() < deadline)) {
        uint32_t order[MOST_CANDIDATES];
        random_order(&state->random, order, state->count);
        progress_show("racing",
                      stage * (size_t)STAGE_ROUNDS + state->rounds * STAGE_ROUNDS / most_rounds,
                      RACE_STAGES * (size_t)STAGE_ROUNDS);
        for (size_t k = 0; k < state->count; k++) {
            struct candidate *candidate = state->remaining[order[k]];
            candidate->costs[state->rounds] = cost_of(state, &candidate->subject, failure);
            if (candidate->costs[state->rounds] < 0)
                return false;
        }
        state->rounds++;
        drop_slow_candidates(state, stage == FINAL);
    }
    state->count = stage == FINAL || state->count < SURVIVORS ? state->count : SURVIVORS;
    return true;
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
    for (size_t k = 0; good && state->count == 0 && k < selection->kernel_count; k++) {
        variant.kernel = selection->kernels[k];
        good = vary_schedule_and_threads(state, variant, failure);
    }
    return good &&
           (state->count > 0 || FAIL(failure, "%s: no variant that was asked for runs as named: %s",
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

/* The default runs in the final for its margin, and can win only if the lists allow it. */
static void take_result(struct race_state *state, bool default_may_win)
{
    struct race_result *result = state->result;
    const struct candidate *best[2] = {NULL, NULL};
    for (size_t k = 0, found = 0; k < state->count && found < 2; k++)
        if (default_may_win || state->remaining[k] != state->by_default)
            best[found++] = state->remaining[k];
    if (!best[0])
        return;
    const struct estimate time = estimate_median(best[0]->costs, state->rounds);
    const double scale = 1e9 / (double)state->fixture.problem.set->contacts;
    result->winner = best[0]->subject.variant;
    result->ns_per_contact =
        (struct estimate){scale * time.median, scale * time.low, scale * time.high};
    if (best[1])
        result->runner_up =
            (struct alternative){best[1]->subject.variant, ratio_of(state, best[1], best[0])};
    if (state->by_default->ready)
        result->by_default = (struct alternative){state->by_default->subject.variant,
                                                  ratio_of(state, state->by_default, best[0])};
}

/* A kernel dropped in one unlucky stage is tried again, with the leader's other settings. */
static bool cross_with_kernels(struct race_state *state, const struct kernel *const *kernels,
                               size_t count, struct failure *failure)
{
    struct variant variant = state->remaining[0]->subject.variant;
    bool good = true;
    for (size_t k = 0; good && k < count; k++) {
        variant.kernel = kernels[k];
        good = add_variant(state, variant, failure);
    }
    return good;
}

/* The best so far on each schedule, so that the final shows a margin over the alternatives. */
static void include_best_of_each_schedule(struct race_state *state)
{
    const struct selection *selection = &state->options->selection;
    for (size_t k = 0; k < selection->schedule_count; k++) {
        struct candidate *best = NULL;
        for (struct candidate *candidate = state->candidates;
             candidate < state->candidates + state->candidate_count; candidate++)
            if (candidate->score > 0 && candidate != state->remaining[0] &&
                (!best || candidate->score < best->score) &&
                (state->fixture.problem.set->pair_step ||
                 candidate->subject.variant.schedule == selection->schedules[k]))
                best = candidate;
        if (best)
            include_in_stage(state, best);
    }
}

static bool run_stages(struct race_state *state, struct failure *failure)
{
    struct variant chosen = solver_chosen(state->fixture.solver);
    chosen.threads = state->fixture.by_default.threads;
    state->by_default = candidate_for(state, chosen, failure);
    /* All that race have the same bits, so none would get further. */
    const carom_verdict verdict = state->result->reached.verdict;
    if (state->by_default && verdict != CAROM_VERDICT_NONE && verdict != CAROM_VERDICT_CONVERGED)
        return true;
    bool good = state->by_default && vary_kernel(state, chosen, failure) &&
                run_stage(state, KERNELS, failure);
    const struct kernel *kernels[SURVIVORS];
    const size_t kernel_count = good ? state->count : 0;
    for (size_t k = 0; k < kernel_count; k++)
        kernels[k] = state->remaining[k]->subject.variant.kernel;
    for (enum race_stage stage = SCHEDULES_AND_THREADS; good && stage < FINAL; stage++) {
        for (size_t k = 0, survivors = state->count; good && k < survivors; k++)
            good = (stage == SCHEDULES_AND_THREADS ? vary_schedule_and_threads
                                                   : vary_tile_and_placement)(
                state, state->remaining[k]->subject.variant, failure);
        good = good && run_stage(state, stage, failure);
    }
    if (!good || !cross_with_kernels(state, kernels, kernel_count, failure))
        return false;
    const bool default_may_win = was_asked_for(&state->options->selection, &state->fixture.problem,
                                               state->by_default->subject.name);
    include_best_of_each_schedule(state);
    include_in_stage(state, state->by_default);
    fixture_close_verifier(&state->fixture);
    good = run_stage(state, FINAL, failure);
    if (good)
        take_result(state, default_may_win);
    return good;
}

bool race(struct race_result *result, carom_solver *solver, const struct problem *problem,
          const struct race_options *options, struct failure *failure)
{
    const struct set *set = problem->set;
    const struct alternative none = {.margin = {NAN, NAN, NAN}};
    *result = (struct race_result){.runner_up = none, .by_default = none, .failed = json_array()};
    if (set->contacts == 0)
        return FAIL(failure, "%s: there are no contacts to time", set->label);
    struct race_state state = {.options = options,
                               .result = result,
                               .deadline = clock_ns() + (uint64_t)(options->seconds * 1e9),
                               .random = {1},
                               .candidates = calloc(MOST_CANDIDATES, sizeof *state.candidates)};
    const bool good = (state.candidates || FAIL(failure, "out of memory")) &&
                      fixture_open(&state.fixture, solver, problem, failure) &&
                      run_stages(&state, failure);
    fixture_close(&state.fixture);
    free(state.candidates);
    return good;
}
