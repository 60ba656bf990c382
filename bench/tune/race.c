#include "race.h"

#include "bench/harness/fixture.h"
#include "lib/internal.h"
#include "suite/util/json.h"
#include "suite/util/random.h"
#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RUNNERS = 1024, FEWEST_ROUNDS = 3, HEAT_ROUNDS = 9, FINAL_ROUNDS = 31, GO_THROUGH = 3 };
enum race_stage { KERNELS, SCHEDULES_AND_THREADS, TILES_AND_PLACEMENTS, FINAL, RACE_STAGES };

struct runner {
    struct subject subject;
    bool admitted;
    double costs[FINAL_ROUNDS]; /* in the current stage */
    double score;               /* its cost over the fastest's, by the median round */
};

struct track {
    const struct race_options *options;
    struct race_result *result;
    struct fixture fixture;
    uint64_t deadline;
    struct random random;
    struct runner *runners, *usual;
    size_t runner_count;
    struct runner *field[MOST_RUNNERS]; /* those still in the stage; the leader first */
    size_t count, rounds;
};

/* Null if the race cannot go on. A variant is verified once. */
static struct runner *runner_for(struct track *track, struct variant variant,
                                 struct failure *failure)
{
    const struct subject subject = variant_subject(track->fixture.set, variant);
    for (size_t k = 0; k < track->runner_count; k++)
        if (strcmp(track->runners[k].subject.name, subject.name) == 0)
            return &track->runners[k];
    if (track->runner_count == MOST_RUNNERS) {
        failure_write(failure, "there are over %d variants to race; shorten a list", MOST_RUNNERS);
        return NULL;
    }
    struct runner *runner = &track->runners[track->runner_count++];
    runner->subject = subject;
    const enum admission admission = fixture_admit(&track->fixture, &runner->subject, failure);
    runner->admitted = admission == ADMITTED;
    track->result->raced += runner->admitted;
    if (admission == WRONG)
        json_array_append_new(
            track->result->failed,
            json_pack("{s:s, s:o}", "variant", subject.name, "reason", json_text(failure->text)));
    return admission == BROKEN ? NULL : runner;
}

static void join(struct track *track, struct runner *runner)
{
    for (size_t k = 0; k < track->count; k++)
        if (track->field[k] == runner)
            return;
    if (runner->admitted)
        track->field[track->count++] = runner;
}

static bool enter(struct track *track, struct variant variant, struct failure *failure)
{
    if (!variant.schedule || !variant.schedule->takes_tile)
        variant.tile = 0;
    struct runner *runner = runner_for(track, variant, failure);
    if (runner)
        join(track, runner);
    return runner != NULL;
}

/* Seconds for a solve and its share of a plan; negative if that failed. The first solve after a
 * plan finds other things in the cache, so it is timed with it. A turn is long enough for threads
 * that slept through the last one to settle. */
static double cost_of(struct track *track, struct subject *subject, struct failure *failure)
{
    const double least_seconds = 0.004, reuse = track->options->reuse;
    struct fixture *fixture = &track->fixture;
    if (!subject->ops->enter(subject, fixture, failure))
        return -1;
    const bool plans = !fixture->set->pair_step;
    const double first =
        fixture_time(fixture, subject, plans ? TIMED_TOTAL : TIMED_SOLVE, least_seconds, failure)
            .median;
    if (first < 0 || !plans || reuse == 1)
        return first;
    const double later = fixture_time(fixture, subject, TIMED_SOLVE, least_seconds, failure).median;
    return later < 0 ? later : (first + (reuse - 1) * later) / reuse;
}

static struct estimate ratio_of(const struct track *track, const struct runner *runner,
                                const struct runner *against)
{
    return estimate_ratio(runner->costs, against->costs, track->rounds);
}

double race_standing(const struct variant *variant, double score)
{
    const int oddities = (variant->placement != CAROM_PLACEMENT_NONE) + (variant->tile != 0) +
                         !variant->kernel->automatic;
    return score <= 1 + RACE_TIE ? score + oddities + 4 * (variant->threads - CAROM_MAX_THREADS - 1)
                                 : score;
}

static int by_standing(const void *left, const void *right)
{
    const struct runner *one = *(struct runner *const *)left,
                        *other = *(struct runner *const *)right;
    const double a = race_standing(&one->subject.variant, one->score),
                 b = race_standing(&other->subject.variant, other->score);
    return (a > b) - (a < b);
}

/* Returns the fastest, which a tie may have put behind the leader. */
static const struct runner *rank(struct track *track)
{
    const struct runner *fastest = track->field[0];
    for (size_t k = 1; k < track->count; k++)
        if (ratio_of(track, track->field[k], fastest).median < 1)
            fastest = track->field[k];
    for (size_t k = 0; k < track->count; k++)
        track->field[k]->score = ratio_of(track, track->field[k], fastest).median;
    qsort(track->field, track->count, sizeof(struct runner *), by_standing);
    return fastest;
}

/* One round can be spoilt by a neighbour, so the first few drop only those far behind. The
 * final keeps the runner-up and the default, for the margins. */
static void drop_losers(struct track *track, bool final)
{
    static const double behind[] = {3, 1.3, 1.1, 1.05, 1 + RACE_TIE};
    const double limit =
        behind[track->rounds < COUNT_OF(behind) ? track->rounds - 1 : COUNT_OF(behind) - 1];
    const struct runner *fastest = rank(track);
    size_t kept = 0;
    for (size_t k = 0; k < track->count; k++)
        if (ratio_of(track, track->field[k], fastest).low <= limit ||
            (final && (k < 2 || track->field[k] == track->usual)))
            track->field[kept++] = track->field[k];
    track->count = kept;
}

static bool run_stage(struct track *track, enum race_stage stage, struct failure *failure)
{
    const size_t most_rounds = stage == FINAL ? FINAL_ROUNDS : HEAT_ROUNDS;
    const uint64_t now = clock_ns();
    const uint64_t deadline =
        now < track->deadline
            ? now + (track->deadline - now) / (stage == FINAL ? 1 : RACE_STAGES + 1 - stage)
            : now;
    track->rounds = 0;
    while ((track->count > 1 || stage == FINAL) && track->rounds < most_rounds &&
           (track->rounds < FEWEST_ROUNDS || clock_ns() < deadline)) {
        uint32_t order[MOST_RUNNERS];
        random_order(&track->random, order, track->count);
        if (track->options->progress)
            track->options->progress(
                "racing", stage * (size_t)HEAT_ROUNDS + track->rounds * HEAT_ROUNDS / most_rounds,
                RACE_STAGES * (size_t)HEAT_ROUNDS);
        for (size_t k = 0; k < track->count; k++) {
            struct runner *runner = track->field[order[k]];
            runner->costs[track->rounds] = cost_of(track, &runner->subject, failure);
            if (runner->costs[track->rounds] < 0)
                return false;
        }
        track->rounds++;
        drop_losers(track, stage == FINAL);
    }
    track->count = stage == FINAL || track->count < GO_THROUGH ? track->count : GO_THROUGH;
    return true;
}

static bool vary_schedule_and_threads(struct track *track, struct variant variant,
                                      struct failure *failure)
{
    const struct selection *selection = &track->options->selection;
    const bool pairs = track->fixture.set->pair_step;
    bool good = true;
    for (size_t s = 0; good && s < (pairs ? 1 : selection->schedule_count); s++) {
        for (size_t t = 0; good && t < selection->thread_count; t++) {
            variant.schedule = pairs ? NULL : selection->schedules[s];
            variant.threads = selection->threads[t];
            variant.tile = selection->tiles[0];
            good = enter(track, variant, failure);
        }
    }
    return good;
}

static bool vary_tile_and_placement(struct track *track, struct variant variant,
                                    struct failure *failure)
{
    const struct selection *selection = &track->options->selection;
    const size_t fewest_tiles = 4;
    bool good = true;
    for (size_t t = 0; good && t < selection->tile_count; t++) {
        for (size_t p = 0; good && p < (variant.threads > 1 ? selection->placement_count : 1);
             p++) {
            variant.tile = selection->tiles[t];
            variant.placement = selection->placements[p];
            good = (size_t)variant.tile * fewest_tiles > track->fixture.set->contacts ||
                   enter(track, variant, failure);
        }
    }
    return good;
}

/* Kernels meet on one schedule and count of threads: the library's own, if the lists allow. */
static bool open_with_kernels(struct track *track, struct variant usual, struct failure *failure)
{
    const struct selection *selection = &track->options->selection;
    struct variant variant = {NULL, usual.schedule ? selection->schedules[0] : NULL,
                              selection->threads[0], selection->placements[0], selection->tiles[0]};
    for (size_t k = 0; k < selection->schedule_count; k++)
        variant.schedule =
            selection->schedules[k] == usual.schedule ? usual.schedule : variant.schedule;
    for (size_t k = 0; k < selection->thread_count; k++)
        variant.threads = selection->threads[k] == usual.threads ? usual.threads : variant.threads;
    bool good = true;
    for (size_t k = 0; good && k < selection->kernel_count; k++) {
        variant.kernel = selection->kernels[k];
        good = enter(track, variant, failure);
    }
    for (size_t k = 0; good && track->count == 0 && k < selection->kernel_count; k++) {
        variant.kernel = selection->kernels[k];
        good = vary_schedule_and_threads(track, variant, failure);
    }
    return good &&
           (track->count > 0 || FAIL(failure, "%s: no variant that was asked for runs as named: %s",
                                     track->fixture.set->label, failure->text));
}

static bool was_asked_for(const struct selection *selection, const struct set *set,
                          const char *name)
{
    for (size_t k = 0; k < selection_size(selection, set); k++)
        if (strcmp(variant_subject(set, selection_at(selection, set, k)).name, name) == 0)
            return true;
    return false;
}

/* The default runs in the final for its margin, and can win only if the lists allow it. */
static void take_result(struct track *track, bool usual_may_win)
{
    struct race_result *result = track->result;
    const struct runner *placed[2] = {NULL, NULL};
    for (size_t k = 0, found = 0; k < track->count && found < 2; k++)
        if (usual_may_win || track->field[k] != track->usual)
            placed[found++] = track->field[k];
    if (!placed[0])
        return;
    const struct estimate time = estimate_median(placed[0]->costs, track->rounds);
    const double scale = 1e9 / (double)track->fixture.set->contacts;
    result->winner = placed[0]->subject.variant;
    result->ns_per_contact =
        (struct estimate){scale * time.median, scale * time.low, scale * time.high};
    if (placed[1])
        result->runner_up =
            (struct placing){placed[1]->subject.variant, ratio_of(track, placed[1], placed[0])};
    if (track->usual->admitted)
        result->usual = (struct placing){track->usual->subject.variant,
                                         ratio_of(track, track->usual, placed[0])};
}

/* A kernel that fell in one unlucky stage gets another chance, with the leader's other settings. */
static bool cross_with_kernels(struct track *track, const struct kernel *const *kernels,
                               size_t count, struct failure *failure)
{
    struct variant variant = track->field[0]->subject.variant;
    bool good = true;
    for (size_t k = 0; good && k < count; k++) {
        variant.kernel = kernels[k];
        good = enter(track, variant, failure);
    }
    return good;
}

/* The best so far on each schedule, so that the final shows a margin over the alternatives. */
static void recall_each_schedule(struct track *track)
{
    const struct selection *selection = &track->options->selection;
    for (size_t k = 0; k < selection->schedule_count; k++) {
        struct runner *best = NULL;
        for (struct runner *runner = track->runners; runner < track->runners + track->runner_count;
             runner++)
            if (runner->score > 0 && runner != track->field[0] &&
                (!best || runner->score < best->score) &&
                (track->fixture.set->pair_step ||
                 runner->subject.variant.schedule == selection->schedules[k]))
                best = runner;
        if (best)
            join(track, best);
    }
}

static bool run_stages(struct track *track, struct failure *failure)
{
    struct variant usual = solver_chosen(track->fixture.solver);
    usual.threads = track->fixture.usual.threads;
    track->usual = runner_for(track, usual, failure);
    bool good = track->usual && open_with_kernels(track, usual, failure) &&
                run_stage(track, KERNELS, failure);
    const struct kernel *kernels[GO_THROUGH];
    const size_t kernel_count = good ? track->count : 0;
    for (size_t k = 0; k < kernel_count; k++)
        kernels[k] = track->field[k]->subject.variant.kernel;
    for (enum race_stage stage = SCHEDULES_AND_THREADS; good && stage < FINAL; stage++) {
        for (size_t k = 0, through = track->count; good && k < through; k++)
            good = (stage == SCHEDULES_AND_THREADS ? vary_schedule_and_threads
                                                   : vary_tile_and_placement)(
                track, track->field[k]->subject.variant, failure);
        good = good && run_stage(track, stage, failure);
    }
    if (!good || !cross_with_kernels(track, kernels, kernel_count, failure))
        return false;
    const bool usual_may_win =
        was_asked_for(&track->options->selection, track->fixture.set, track->usual->subject.name);
    recall_each_schedule(track);
    join(track, track->usual);
    fixture_stop_admitting(&track->fixture);
    good = run_stage(track, FINAL, failure);
    if (good)
        take_result(track, usual_may_win);
    return good;
}

bool race(struct race_result *result, carom_solver *solver, const struct set *set,
          const struct race_options *options, struct failure *failure)
{
    const struct placing nobody = {.margin = {NAN, NAN, NAN}};
    *result = (struct race_result){.runner_up = nobody, .usual = nobody, .failed = json_array()};
    if (set->contacts == 0)
        return FAIL(failure, "%s: there are no contacts to time", set->label);
    struct track track = {.options = options,
                          .result = result,
                          .deadline = clock_ns() + (uint64_t)(options->seconds * 1e9),
                          .random = {1},
                          .runners = calloc(MOST_RUNNERS, sizeof *track.runners)};
    const bool good = (track.runners || FAIL(failure, "out of memory")) &&
                      fixture_open(&track.fixture, solver, set, options->settings, failure) &&
                      run_stages(&track, failure);
    fixture_close(&track.fixture);
    free(track.runners);
    return good;
}
