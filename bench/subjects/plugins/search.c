#include "search.h"

#include "suite/util/progress.h"

#include <glib.h>

#include <math.h>

bool judge_attempt(struct handover *handover, struct attempt *attempt)
{
    if (!handover_answer(handover) ||
        !judge_answer(&handover->recast.set, handover->settings, &handover->recast.solution,
                      &attempt->answer, &handover->why))
        return false;
    attempt->verdict = verdict_on(&attempt->answer, handover->settings, CAROM_VERDICT_UNFINISHED);
    return true;
}

double seconds_allowed(const struct problem *problem)
{
    return problem->time_limit > 0 ? fmin(problem->time_limit, problem->peer_seconds)
                                   : problem->peer_seconds;
}

bool note_lateness(const struct problem *problem, struct attempt *attempt, struct failure *failure)
{
    attempt->verdict = CAROM_VERDICT_UNFINISHED;
    attempt->is_late = problem->time_limit > 0 && problem->time_limit <= problem->peer_seconds;
    return attempt->is_late ||
           FAIL(failure,
                "it used the %g s of --peer-time on %d iterations, and had a relative residual of "
                "%.3g; allow it more",
                problem->peer_seconds, attempt->sweeps, attempt->answer.relative_residual);
}

static bool goes_on(const struct handover *handover, int cap, const struct attempt *so_far)
{
    progress_show(handover->plugin->api.name, (size_t)so_far->sweeps, (size_t)cap);
    return so_far->sweeps < cap && so_far->verdict == CAROM_VERDICT_UNFINISHED &&
           (so_far->sweeps == 0 || so_far->seconds <= seconds_allowed(&handover->fixture->problem));
}

/* Judging costs about as much as a sweep. So this strides while the answer is far off and the
 * iterations are quick, and goes through a stride again, one by one, if that met the tolerance. */
static bool search_by_strides(struct handover *handover, int cap, struct attempt *so_far)
{
    const int longest_stride = 16;
    const double slow_seconds = 0.1;
    for (bool overshot = false; goes_on(handover, cap, so_far);) {
        struct attempt next = *so_far;
        const bool one_by_one = overshot || next.sweeps == 0 ||
                                next.answer.residual <= 1.5 * next.answer.tolerance ||
                                next.seconds > slow_seconds * next.sweeps;
        const int stride =
            one_by_one ? 1 : MIN(MIN(longest_stride, next.sweeps), cap - next.sweeps);
        if (!handover_call(handover, SOLVE_ON, stride))
            return false;
        next.seconds += handover->seconds;
        next.sweeps += stride;
        if (!judge_attempt(handover, &next))
            return false;
        if (stride == 1 || next.verdict != CAROM_VERDICT_CONVERGED)
            *so_far = next;
        else if (!(overshot = handover_call(handover, SOLVE_AFRESH, so_far->sweeps)))
            return false;
    }
    return true;
}

static bool solve_anew(struct handover *handover, int iterations, struct attempt *attempt)
{
    if (!handover_call(handover, SOLVE_AFRESH, iterations))
        return false;
    *attempt = (struct attempt){.sweeps = iterations, .seconds = handover->seconds};
    return judge_attempt(handover, attempt);
}

/* Several times as many, or else enough to use up the time at its latest pace. */
static int next_count(const struct attempt *before, const struct attempt *latest, double allowed)
{
    const double pace = (latest->seconds - before->seconds) / (latest->sweeps - before->sweeps),
                 grown = 4.0 * latest->sweeps,
                 last = latest->sweeps + 1 + (1.05 * allowed - latest->seconds) / pace;
    return latest->sweeps == 0 ? 1
                               : (int)fmin(pace > 0 && last < 2 * grown ? last : grown, INT_MAX);
}

/* Each trial is a whole solve. Once one meets the tolerance, bisection finds the least count to
 * within a 64th, or as nearly as it can in three times the time that is allowed. */
static bool search_by_solves(struct handover *handover, int cap, struct attempt *so_far)
{
    const double allowed = seconds_allowed(&handover->fixture->problem);
    struct attempt short_of_it = {.sweeps = 0}, next;
    while (goes_on(handover, cap, so_far)) {
        if (!solve_anew(handover, MIN(cap, next_count(&short_of_it, so_far, allowed)), &next))
            return false;
        short_of_it = *so_far;
        *so_far = next;
    }
    for (double spent = 0; so_far->verdict == CAROM_VERDICT_CONVERGED && spent <= 3 * allowed &&
                           so_far->sweeps - short_of_it.sweeps > MAX(1, so_far->sweeps / 64);) {
        if (!solve_anew(handover, short_of_it.sweeps + (so_far->sweeps - short_of_it.sweeps) / 2,
                        &next))
            return false;
        spent += next.seconds;
        *(next.verdict == CAROM_VERDICT_CONVERGED ? so_far : &short_of_it) = next;
    }
    return true;
}

bool search(struct handover *handover, int cap, struct attempt *so_far)
{
    const struct problem *problem = &handover->fixture->problem;
    if (!(handover->plugin->apart.cannot_resume ? search_by_solves
                                                : search_by_strides)(handover, cap, so_far))
        return false;
    hold_to_time_limit(so_far, problem);
    if (so_far->sweeps >= cap || so_far->verdict != CAROM_VERDICT_UNFINISHED ||
        note_lateness(problem, so_far, &handover->why))
        return true;
    handover->refusal = SUBJECT_SKIPPED;
    return false;
}
