#include "apart.h"

#include "isolation.h"
#include "search.h"

#include <glib.h>

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

struct errand {
    bool (*work)(struct handover *handover, struct errand *errand);
    const struct subject *subject;
    struct fixture *fixture;
    int cap;
    struct attempt reached;
    enum readiness refusal;
    bool is_overdue;
};

static bool open_and_work(void *data, struct failure *failure)
{
    struct errand *errand = data;
    const int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0) {
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
    struct handover *handover;
    const bool good =
        handover_open(&handover, errand->subject, errand->fixture, &errand->fixture->problem) &&
        errand->work(handover, errand);
    errand->refusal = handover->refusal;
    *failure = handover->why;
    return good;
}

/* A call is ended once it has taken one and a half times what a solve may. */
static bool run_errand(struct errand *errand, struct failure *failure)
{
    errand->reached = errand->subject->reached;
    errand->refusal = SUBJECT_WRONG; /* unless the copy lives to say otherwise */
    return run_isolated(open_and_work, errand, sizeof *errand,
                        1.5 * seconds_allowed(&errand->fixture->problem), &errand->is_overdue,
                        failure);
}

static bool search_on(struct handover *handover, struct errand *errand)
{
    const int so_far = errand->reached.sweeps;
    return (so_far == 0 || handover->plugin->apart.cannot_resume ||
            handover_call(handover, SOLVE_ON, so_far)) &&
           search(handover, errand->cap, &errand->reached);
}

/* A peer that goes wrong has not solved the problem, and that is no fault of the run. */
static enum readiness search_apart(struct subject *self, struct fixture *fixture, int cap,
                                   struct failure *failure)
{
    const struct plugin *plugin = self->plugin;
    struct attempt *reached = &self->reached;
    struct errand errand = {
        search_on, self, fixture,
        .cap = plugin->apart.most_iterations ? MIN(cap, plugin->apart.most_iterations) : cap};
    if (reached->sweeps == 0)
        *reached =
            (struct attempt){.verdict = CAROM_VERDICT_UNFINISHED,
                             .answer = {.residual = INFINITY, .relative_residual = INFINITY}};
    if (reached->sweeps >= errand.cap || reached->verdict != CAROM_VERDICT_UNFINISHED ||
        reached->is_late)
        return SUBJECT_READY;
    if (!plugin->apart.load(failure))
        return SUBJECT_SKIPPED;
    const bool good = run_errand(&errand, failure);
    *reached = errand.reached;
    if (good || (errand.is_overdue && note_lateness(&fixture->problem, reached, failure)))
        return SUBJECT_READY;
    reached->verdict = CAROM_VERDICT_UNFINISHED;
    return errand.refusal == SUBJECT_WRONG && !errand.is_overdue ? SUBJECT_UNCONVERGED
                                                                 : SUBJECT_SKIPPED;
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    const enum readiness readiness =
        search_apart(self, fixture, fixture->problem.settings.sweeps, failure);
    self->units = (double)fixture->problem.set->contacts;
    self->has_residual = true;
    return readiness == SUBJECT_READY ? readiness_from_attempt(&self->reached, failure) : readiness;
}

static enum readiness attempt(struct subject *self, struct fixture *fixture, int cap,
                              struct failure *failure)
{
    return search_apart(self, fixture, cap, failure) == SUBJECT_READY ? SUBJECT_READY
                                                                      : SUBJECT_SKIPPED;
}

/* A new process has cold caches and no pages of its own. So the first of several short solves is
 * left out of their mean. The search may have come in pieces, so the answer is judged again. */
static bool time_solves(struct handover *handover, struct errand *errand)
{
    const double enough_seconds = 0.005;
    struct attempt *reached = &errand->reached;
    double sum = 0;
    size_t count = 0;
    bool good =
        converges_slowly(errand->subject) || handover_call(handover, SOLVE_ON, reached->sweeps);
    for (const uint64_t start = clock_ns();
         good && (count == 0 || (double)(clock_ns() - start) * 1e-9 < enough_seconds); count++) {
        good = handover_call(handover, SOLVE_AFRESH, reached->sweeps);
        sum += handover->seconds;
    }
    reached->seconds = sum / (double)MAX(count, 1);
    return good && judge_attempt(handover, reached) &&
           (reached->verdict == CAROM_VERDICT_CONVERGED ||
            FAIL(&handover->why, "the same %d iterations now end at a relative residual of %.3g",
                 reached->sweeps, reached->answer.relative_residual));
}

static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    (void)stage;
    struct errand errand = {time_solves, self, .fixture = fixture};
    return run_errand(&errand, &fixture->trouble) ? errand.reached.seconds : -1;
}

void run_apart(struct subject *subject)
{
    static const struct subject_ops ops = {prepare, NULL, time_stage, NULL, NULL};
    subject->ops = &ops;
    subject->attempt = attempt;
}
