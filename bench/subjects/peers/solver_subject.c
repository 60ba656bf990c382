/* A peer that solves our own contacts, as a subject. Its tests of error are not ours, so the count
 * of iterations that it needs is found first, untimed, and it is then timed on just that many. */
#include "peer_subject.h"

#include "bench/subjects/recast.h"
#include "suite/util/progress.h"

#include <stdlib.h>
#include <sys/param.h>

struct search {
    const struct peer_solver *solver;
    void *posed;
    struct recast recast;   /* in double precision, so that no rounding of ours counts against it */
    struct solution before; /* the impulses before the latest stride */
    struct attempt so_far;
};

static enum readiness open_search(struct subject *self, const struct problem *problem,
                                  struct failure *failure)
{
    struct search *search = self->state = calloc(1, sizeof *search);
    if (!search || !recast_open(&search->recast, problem->set, PRECISION_DOUBLE, failure) ||
        !solution_create(&search->before, &search->recast.set)) {
        failure_write(failure, "%s: out of memory for %s", problem->set->label, self->kernel);
        return SUBJECT_ERROR;
    }
    const struct set *set = &search->recast.set;
    search->solver = ((const struct peer *)self->description)->solver;
    search->posed = search->solver->pose(set, problem->settings.bounce_below, failure);
    if (!search->posed)
        return SUBJECT_SKIPPED;
    search->solver->start(search->posed, set->contact[CONTACT_JN], set->contact[CONTACT_JT]);
    search->so_far.verdict = CAROM_VERDICT_UNFINISHED;
    return SUBJECT_READY;
}

static enum readiness advance(struct search *search, struct settings settings, int iterations,
                              struct failure *failure)
{
    const struct recast *recast = &search->recast;
    struct attempt *so_far = &search->so_far;
    const uint64_t start = clock_ns();
    if (!search->solver->iterate(search->posed, iterations, failure))
        return SUBJECT_SKIPPED;
    so_far->seconds += (double)(clock_ns() - start) * 1e-9;
    so_far->sweeps += iterations;
    search->solver->read(search->posed, &recast->solution);
    if (!velocities_from_impulses(&recast->set, &recast->solution, failure) ||
        !judge_answer(&recast->set, settings, &recast->solution, &so_far->answer, failure))
        return SUBJECT_ERROR;
    so_far->verdict = verdict_on(&so_far->answer, settings, CAROM_VERDICT_UNFINISHED);
    return SUBJECT_READY;
}

/* Judging costs about as much as an iteration. So it strides while the answer is far off, and goes
 * through a stride again, one by one, if that met the tolerance. */
static enum readiness attempt(struct subject *self, struct fixture *fixture, int cap,
                              struct failure *failure)
{
    const struct problem *problem = &fixture->problem;
    const int longest_stride = 16;
    enum readiness readiness = self->state ? SUBJECT_READY : open_search(self, problem, failure);
    if (readiness != SUBJECT_READY)
        return readiness;
    struct search *search = self->state;
    const struct attempt *so_far = &search->so_far;
    for (bool overshot = false; readiness == SUBJECT_READY && so_far->sweeps < cap &&
                                so_far->verdict == CAROM_VERDICT_UNFINISHED;) {
        if (so_far->seconds > problem->peer_seconds) {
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
        progress_show(self->kernel, (size_t)earlier.sweeps, (size_t)cap);
        search->solver->read(search->posed, &search->before);
        readiness = advance(search, problem->settings, stride, failure);
        if (stride > 1 && so_far->verdict == CAROM_VERDICT_CONVERGED) {
            search->solver->start(search->posed, search->before.impulse[0],
                                  search->before.impulse[1]);
            search->so_far = earlier;
            overshot = true;
        }
    }
    self->reached = *so_far;
    return readiness;
}

static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    (void)stage;
    const struct search *search = self->state;
    const struct reals *contact = search->recast.set.contact;
    struct failure unexpected; /* for it has made these iterations before */
    search->solver->start(search->posed, contact[CONTACT_JN], contact[CONTACT_JT]);
    stopwatch_start(&fixture->watch);
    const bool good = search->solver->iterate(search->posed, self->reached.sweeps, &unexpected);
    const double seconds = stopwatch_stop(&fixture->watch);
    return good ? seconds : -1;
}

static void release(struct subject *self)
{
    struct search *search = self->state;
    if (!search)
        return;
    if (search->posed)
        search->solver->destroy(search->posed);
    solution_release(&search->before);
    recast_close(&search->recast);
    free(search);
}

struct subject solver_subject(const struct peer *peer)
{
    static const struct subject_ops ops = {prepare_to_converge, activate_alone, time_stage,
                                           release};
    struct subject subject = {.ops = &ops,
                              .attempt = attempt,
                              .role = ROLE_PEER,
                              .stages = STAGE_BIT(TIMED_CONVERGE),
                              .method = &method_gauss_seidel,
                              .precision = PRECISION_DOUBLE,
                              .variant.threads = 1,
                              .description = peer};
    subject_set_name(&subject, peer->name, peer->order);
    return subject;
}
