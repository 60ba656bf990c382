#include "convergence_search.h"

#include "suite/util/progress.h"

#include <sys/param.h>

static enum readiness advance(struct handover *handover, struct fixture *fixture, int iterations,
                              struct attempt *so_far, struct failure *failure)
{
    const struct settings settings = fixture->problem.settings;
    const struct recast *recast = &handover->recast;
    const struct calls calls = {TIMED_SWEEP, TIMED_SWEEP, TIMED_SWEEP, iterations};
    double seconds;
    enum readiness readiness = handover_call(handover, calls, &fixture->watch, &seconds, failure);
    so_far->seconds += seconds;
    so_far->sweeps += iterations;
    if (readiness == SUBJECT_READY)
        readiness = handover_answer(handover, &fixture->watch, failure);
    if (readiness != SUBJECT_READY)
        return readiness;
    if (!judge_answer(&recast->set, settings, &recast->solution, &so_far->answer, failure))
        return SUBJECT_ERROR;
    so_far->verdict = verdict_on(&so_far->answer, settings, CAROM_VERDICT_UNFINISHED);
    return SUBJECT_READY;
}

/* Judging costs about as much as an iteration. So it strides while the answer is far off, and goes
 * through a stride again, one by one, if that met the tolerance. */
enum readiness search_for_convergence(struct handover *handover, struct fixture *fixture, int cap,
                                      struct attempt *so_far, struct failure *failure)
{
    const struct problem *problem = &fixture->problem;
    const int longest_stride = 16;
    enum readiness readiness = SUBJECT_READY;
    for (bool overshot = false; readiness == SUBJECT_READY && so_far->sweeps < cap &&
                                so_far->verdict == CAROM_VERDICT_UNFINISHED;) {
        if (so_far->sweeps > 0 && so_far->seconds > problem->peer_seconds) {
            failure_write(failure,
                          "it used the %g s of --peer-time on %d iterations, and had a relative "
                          "residual of %.3g; allow it more",
                          problem->peer_seconds, so_far->sweeps, so_far->answer.relative_residual);
            return SUBJECT_SKIPPED;
        }
        const struct attempt earlier = *so_far;
        const bool near = overshot || earlier.answer.residual <= 1.5 * earlier.answer.tolerance;
        const int stride =
            near ? 1 : MIN(MIN(longest_stride, earlier.sweeps), cap - earlier.sweeps);
        progress_show(handover->plugin->api.name, (size_t)earlier.sweeps, (size_t)cap);
        readiness = advance(handover, fixture, stride, so_far, failure);
        if (readiness == SUBJECT_READY && stride > 1 &&
            so_far->verdict == CAROM_VERDICT_CONVERGED) {
            const struct calls again = {TIMED_LOAD, TIMED_SWEEP, TIMED_SWEEP, earlier.sweeps};
            double seconds;
            readiness = handover_call(handover, again, &fixture->watch, &seconds, failure);
            *so_far = earlier;
            overshot = true;
        }
    }
    return readiness;
}
