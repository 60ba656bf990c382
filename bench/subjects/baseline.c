/* The plain loop as a subject. */
#include "subject.h"

#include "plain.h"
#include "recast.h"

#include <glib.h>

struct baseline {
    const struct plain_loop *loop;
    struct plain *plain;
    struct recast rounded; /* in the stage `converge`, whose set may be in double precision */
    float tolerance;       /* it is spared the pass that finds the scale */
    bool met;              /* by its own test, in the latest solve */
};

static bool copy_set(struct baseline *own, const struct set *set, struct settings settings,
                     struct failure *failure)
{
    own->loop = plain_loop_for(set);
    own->plain = own->loop->create(set, (float)settings.bounce_below);
    return own->plain || FAIL(failure, "%s: out of memory for the baseline", set->label);
}

static void release(struct subject *self)
{
    struct baseline *own = self->state;
    if (own && own->plain)
        own->loop->destroy(own->plain);
    if (own)
        recast_close(&own->rounded);
    g_free(own);
}

static void run_stages(const struct baseline *own, int sweeps, enum timed_stage first,
                       enum timed_stage last)
{
    if (first <= TIMED_LOAD && TIMED_LOAD <= last)
        own->loop->load(own->plain);
    if (first <= TIMED_SWEEP && TIMED_SWEEP <= last)
        own->loop->sweep(own->plain, sweeps);
    if (first <= TIMED_STORE && TIMED_STORE <= last)
        own->loop->store(own->plain);
}

/* ---- To a tolerance ---- */

/* Any answer gives it, for the scale is the set's. */
static bool find_tolerance(struct baseline *own, const struct set *set, struct settings settings,
                           const struct solution *any, struct failure *failure)
{
    struct answer answer;
    const bool good = judge_answer(set, settings, any, &answer, failure);
    own->tolerance = (float)answer.tolerance;
    return good;
}

/* Returns the sweeps. With no tolerance it makes them all, and tests nothing. */
static int converge(struct baseline *own, struct settings settings, int cap, uint64_t deadline)
{
    const bool tests = has_tolerance(settings);
    int sweeps = 0;
    own->loop->load(own->plain);
    for (own->met = false; !own->met && sweeps < cap;) {
        const int count = tests ? MIN(settings.check_every, cap - sweeps) : cap;
        own->loop->sweep(own->plain, count);
        sweeps += count;
        own->met = tests && own->loop->residual(own->plain) <= own->tolerance;
        if (deadline < UINT64_MAX && clock_ns() > deadline)
            break;
    }
    own->loop->store(own->plain);
    return sweeps;
}

/* If its own test passes and ours does not, its velocities have drifted from its impulses. */
static enum readiness attempt(struct subject *self, struct fixture *fixture, int cap,
                              struct failure *failure)
{
    const struct settings settings = fixture->problem.settings;
    struct baseline *own = self->state = self->state ? self->state : g_new0(struct baseline, 1);
    const struct set *set = &own->rounded.set;
    const struct solution *solution = &own->rounded.solution;
    if (!own->plain &&
        !(recast_open(&own->rounded, fixture->problem.set, PRECISION_SINGLE, failure) &&
          find_tolerance(own, set, settings, solution, failure) &&
          copy_set(own, set, settings, failure)))
        return SUBJECT_ERROR;
    struct attempt *reached = &self->reached;
    own->loop->restore(own->plain);
    const uint64_t start = clock_ns();
    reached->sweeps = converge(own, settings, cap, deadline_for(&fixture->problem));
    reached->seconds = (double)(clock_ns() - start) * 1e-9;
    own->loop->answer(own->plain, solution);
    reached->checksum = result_checksum(set, settings, solution);
    if (!judge_answer(set, settings, solution, &reached->answer, failure))
        return SUBJECT_ERROR;
    reached->verdict = verdict_on(&reached->answer, settings,
                                  own->met ? CAROM_VERDICT_STALLED : CAROM_VERDICT_UNFINISHED);
    hold_to_time_limit(reached, &fixture->problem);
    return SUBJECT_READY;
}

/* ---- For a fixed count of sweeps ---- */

static bool solve_plainly(void *context, const struct set *set, struct settings settings,
                          const struct solution *solution, struct failure *failure)
{
    (void)context;
    struct baseline own;
    if (!copy_set(&own, set, settings, failure))
        return false;
    run_stages(&own, settings.sweeps, TIMED_LOAD, TIMED_STORE);
    own.loop->answer(own.plain, solution);
    own.loop->destroy(own.plain);
    return true;
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    if (self->attempt)
        return prepare_to_converge(self, fixture, failure);
    const struct problem *problem = &fixture->problem;
    const struct set *set = problem->set;
    struct settings settings = problem->settings;
    struct baseline *own = self->state = g_new0(struct baseline, 1);
    struct verdict verdict;
    if (!verify_input_order(&fixture->verifier, (struct solver_under_test){solve_plainly, NULL},
                            &verdict, failure) ||
        !copy_set(own, set, settings, failure))
        return SUBJECT_ERROR;
    /* Where the variants make the sweeps that a tolerance takes in their order, it makes those that
     * it takes in its own. */
    if (has_tolerance(problem->counted_to)) {
        if (!find_tolerance(own, set, problem->counted_to, &fixture->solution, failure))
            return SUBJECT_ERROR;
        self->reached.sweeps =
            converge(own, problem->counted_to, problem->counted_to.sweeps, UINT64_MAX);
    }
    settings.sweeps = subject_sweeps(self, problem);
    self->has_residual = problem->wants_residuals;
    if (self->has_residual &&
        !(solve_plainly(NULL, set, settings, &fixture->solution, failure) &&
          judge_answer(set, settings, &fixture->solution, &self->reached.answer, failure)))
        return SUBJECT_ERROR;
    self->units = (double)set->contacts;
    self->checksum = verdict.checksum;
    return readiness_from_verdict(&verdict, failure);
}

static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    const enum timed_stage first = stage > TIMED_STORE ? TIMED_LOAD : stage;
    const int sweeps = subject_sweeps(self, &fixture->problem);
    struct baseline *own = self->state;
    own->loop->restore(own->plain);
    run_stages(own, sweeps, TIMED_LOAD, first - 1);
    stopwatch_start(&fixture->watch);
    if (stage == TIMED_CONVERGE)
        converge(own, fixture->problem.settings, fixture->problem.settings.sweeps, UINT64_MAX);
    else
        run_stages(own, sweeps, first, stage);
    return stopwatch_stop(&fixture->watch);
}

static struct subject subject_in(unsigned stages, const struct set *set)
{
    static const struct subject_ops ops = {prepare, NULL, time_stage, NULL, release};
    struct subject subject = {.ops = &ops,
                              .role = ROLE_BASELINE,
                              .stages = stages,
                              .method = &method_gauss_seidel,
                              .variant.threads = 1,
                              .width = 1};
    if (procedure_of(set)->is_local)
        subject.reason_to_skip = "it does not take local problems";
    subject_set_name(&subject, "plain", "input");
    return subject;
}

struct subject baseline_subject(const struct set *set)
{
    return subject_in(stages_of(set) & ~STAGE_BIT(TIMED_PLAN), set);
}

struct subject converging_baseline(const struct set *set)
{
    struct subject subject = subject_in(STAGE_BIT(TIMED_CONVERGE), set);
    subject.attempt = attempt;
    return subject;
}
