#include "fixture.h"

#include "lib/machine/cpu.h"
#include "statistics.h"

bool arena_open(struct arena *arena, carom_solver *solver, const struct set *set,
                struct settings settings, struct failure *failure)
{
    *arena = (struct arena){.set = set, .settings = settings, .solver = solver};
    if (set && !solution_create(&arena->solution, set))
        return FAIL(failure, "%s: out of memory", set->label);
    return !set || drive(solver, set, settings, (struct variant){.threads = 0}, &arena->solution,
                         &arena->usual, failure);
}

void arena_close(struct arena *arena)
{
    arena_stop_admitting(arena);
    solution_release(&arena->solution);
}

enum admission arena_admit(struct arena *arena, struct contender *contender,
                           struct failure *failure)
{
    if (arena->set && !arena->verifier.set &&
        !verifier_open(&arena->verifier, arena->solver, arena->set, arena->settings, failure)) {
        arena_stop_admitting(arena);
        return BROKEN;
    }
    return contender->ops->admit(contender, arena, failure);
}

void arena_stop_admitting(struct arena *arena)
{
    verifier_close(&arena->verifier);
    arena->verifier = (struct verifier){.set = NULL};
}

struct turn_time arena_time(struct arena *arena, struct contender *contender,
                            enum timed_stage stage, double least_seconds, struct failure *failure)
{
    double times[MOST_REPETITIONS], latest = contender->ops->time(contender, arena, stage);
    const uint64_t end = clock_ns() + (uint64_t)(least_seconds * 1e9);
    size_t count = 0;
    while (latest >= 0 && count < MOST_REPETITIONS && (count == 0 || clock_ns() < end))
        times[count++] = latest = contender->ops->time(contender, arena, stage);
    sort_values(times, count);
    if (latest >= 0)
        return (struct turn_time){estimate_median(times, count).median, times[0]};
    failure_write(failure, "%s failed while it was timed: %s", contender->name,
                  carom_last_error(arena->solver)->message);
    return (struct turn_time){-1, -1};
}
