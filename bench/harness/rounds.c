/* Runs a heat: admissions, then rounds. */
#include "rounds.h"

#include "fixture.h"
#include "lib/machine/cpu.h"
#include "shim.h"
#include "suite/util/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void report(const struct heat *heat, const char *doing, size_t done, size_t total)
{
    if (heat->options->progress)
        heat->options->progress(doing, done, total);
}

static void drop_cases_of(struct heat *heat, const struct contender *contender)
{
    size_t kept = 0;
    for (size_t k = 0; k < heat->case_count; k++)
        if (heat->cases[k].contender != contender)
            memmove(&heat->cases[kept++], &heat->cases[k], sizeof *heat->cases);
    heat->case_count = kept;
}

static bool admit_all(struct heat *heat, struct arena *arena, struct failure *failure)
{
    for (size_t k = 0; k < heat->contender_count; k++) {
        struct contender *contender = &heat->contenders[k];
        report(heat, "verifying", k, heat->contender_count);
        enum admission admission = arena_admit(arena, contender, failure);
        if (admission == BROKEN)
            return false;
        if (admission == ADMITTED)
            continue;
        heat->refusals[heat->refusal_count++] =
            (struct refusal){contender, admission == WRONG, *failure};
        drop_cases_of(heat, contender);
    }
    return true;
}

struct turn {
    struct contender *contender;
    struct arena *arena;
    enum timed_stage stage;
};

static double take_turn(void *context)
{
    const struct turn *turn = context;
    return turn->contender->ops->time(turn->contender, turn->arena, turn->stage);
}

/* An untimed turn fills the caches and wakes the threads. A long one needs no such help. */
static bool warm_up(const struct heat *heat, struct timed_case *timed, struct turn *turn)
{
    const double most_iterations = 100000;
    const size_t past_any_cache = 4000000;
    if (heat->set && heat->set->contacts >= past_any_cache &&
        timed->contender->role != ROLE_ARITHMETIC)
        timed->iterations = 1;
    if (timed->iterations == 1)
        return true;
    uint64_t start = clock_ns();
    bool good = take_turn(turn) >= 0;
    double seconds = (double)(clock_ns() - start + 1) * 1e-9;
    if (heat->rounds == 0)
        timed->iterations =
            seconds > 5 * heat->options->least_seconds
                ? 1
                : (int64_t)fmin(2 + heat->options->least_seconds / seconds, most_iterations);
    return good;
}

static bool time_case(const struct heat *heat, struct timed_case *timed, struct turn turn)
{
    const struct contender *contender = turn.contender;
    struct arena *arena = turn.arena;
    const size_t round = heat->rounds;
    struct shim_result result;
    if (!warm_up(heat, timed, &turn))
        return false;
    arena->waited_seconds = 0;
    if (!shim_measure(timed->name, take_turn, &turn, timed->iterations, &result))
        return false;
    timed->units = contender->units * (timed->stage == TIMED_SWEEP ? arena->settings.sweeps : 1);
    timed->ns_per_unit[round] = result.seconds * 1e9 / timed->units;
    timed->cpu_seconds[round] = result.cpu_seconds;
    timed->waiting[round] = arena->waited_seconds / (result.seconds * (double)result.iterations *
                                                     contender->variant.threads);
    if (round > 0)
        return true;

    /* Reading counters takes system calls, so it has a turn of its own that is not timed. */
    const bool counted = heat->options->counters && contender->role <= ROLE_BASELINE;
    stopwatch_open(&arena->watch, counted ? contender->variant.threads : 0);
    bool good = !counted || take_turn(&turn) >= 0;
    for (size_t k = 0; k < COUNTERS; k++)
        timed->counts[k] = arena->watch.counts[k] / timed->units;
    stopwatch_close(&arena->watch);
    return good;
}

static bool time_contender(const struct heat *heat, struct contender *contender,
                           struct arena *arena, struct failure *failure)
{
    bool entered = !contender->ops->enter;
    for (struct timed_case *timed = heat->cases; timed < heat->cases + heat->case_count; timed++) {
        if (timed->contender != contender)
            continue;
        if (!entered && !contender->ops->enter(contender, arena, failure))
            return false;
        entered = true;
        if (!time_case(heat, timed, (struct turn){contender, arena, timed->stage}))
            return FAIL(failure, "%s failed while it was timed: %s", timed->name,
                        carom_last_error(arena->solver)->message);
    }
    return true;
}

/* Each round takes the contenders in a new order, so that drift hits all alike. */
static bool run_rounds(struct heat *heat, struct arena *arena, struct failure *failure)
{
    const size_t count = heat->contender_count, asked = (size_t)heat->options->repetitions;
    const double least_rounds = 3, most_rounds = 9, budget_ns = 60e9;
    const uint64_t start = clock_ns();
    size_t rounds = asked ? asked : (size_t)least_rounds;
    struct random random = {1};
    uint32_t *order = calloc(count + 1, sizeof *order);
    bool good = order || FAIL(failure, "out of memory");
    for (; good && heat->rounds < rounds; heat->rounds++) {
        random_order(&random, order, count);
        for (size_t k = 0; good && k < count; k++) {
            report(heat, "timing", heat->rounds * count + k, rounds * count);
            good = time_contender(heat, &heat->contenders[order[k]], arena, failure);
        }
        if (!asked && heat->rounds == 0)
            rounds = (size_t)fmax(least_rounds,
                                  fmin(most_rounds, budget_ns / (double)(clock_ns() - start)));
    }
    free(order);
    return good;
}

bool heat_run(struct heat *heat, carom_solver *solver, struct failure *failure)
{
    struct arena arena;
    bool good = arena_open(&arena, solver, heat->set, heat->options->settings, failure);
    if (good && heat->set && !heat->set->pair_step)
        memcpy(heat->colour_size, solver_plan(solver)->colour_size, sizeof heat->colour_size);
    good = good && admit_all(heat, &arena, failure);
    arena_stop_admitting(&arena);
    good = good && run_rounds(heat, &arena, failure);
    arena_close(&arena);
    return good;
}
