/* The plain loop as a subject. */
#include "subject.h"

#include "plain.h"
#include "recast.h"

#include <stdlib.h>

static bool solve_plainly(void *context, const struct set *set, struct settings settings,
                          const struct solution *solution, struct failure *failure)
{
    (void)context;
    const struct plain_loop *loop = plain_loop_for(set);
    struct plain *plain = loop->create(set, (float)settings.bounce_below);
    if (!plain)
        return FAIL(failure, "%s: out of memory for the baseline", set->label);
    loop->load(plain);
    loop->sweep(plain, settings.sweeps);
    loop->store(plain);
    loop->answer(plain, solution);
    loop->destroy(plain);
    return true;
}

/* The loop with its own test of the residual. It is spared the pass that finds the scale. */
struct converging {
    struct recast recast;
    const struct plain_loop *loop;
    struct plain *plain;
    float tolerance;
    bool met; /* by its own test, in the latest solve */
};

static struct converging *open_converging(struct subject *self, const struct problem *problem,
                                          struct failure *failure)
{
    struct converging *own = self->state = calloc(1, sizeof *own);
    const struct settings settings = problem->settings;
    struct answer unsolved;
    failure_write(failure, "%s: out of memory for the baseline", problem->set->label);
    if (!own)
        return NULL;
    own->loop = plain_loop_for(problem->set);
    if (!recast_open(&own->recast, problem->set, PRECISION_SINGLE, failure) ||
        !(own->plain = own->loop->create(&own->recast.set, (float)settings.bounce_below)) ||
        !judge_answer(&own->recast.set, settings, &own->recast.solution, &unsolved, failure))
        return NULL;
    own->tolerance = has_tolerance(settings) ? (float)unsolved.tolerance : -1;
    return own;
}

/* Returns the sweeps. */
static int converge(struct converging *own, int cap, int check_every)
{
    int sweeps = 0;
    own->loop->load(own->plain);
    for (own->met = false; !own->met && sweeps < cap;) {
        const bool tests = own->tolerance >= 0;
        const int count = tests && check_every < cap - sweeps ? check_every : cap - sweeps;
        own->loop->sweep(own->plain, count);
        sweeps += count;
        own->met = tests && own->loop->residual(own->plain) <= own->tolerance;
    }
    own->loop->store(own->plain);
    return sweeps;
}

/* If its own test passes and ours does not, its velocities have drifted from its impulses. */
static enum readiness attempt(struct subject *self, struct fixture *fixture, int cap,
                              struct failure *failure)
{
    const struct settings settings = fixture->problem.settings;
    struct converging *own =
        self->state ? self->state : open_converging(self, &fixture->problem, failure);
    if (!own)
        return SUBJECT_ERROR;
    struct attempt *reached = &self->reached;
    own->loop->restore(own->plain);
    const uint64_t start = clock_ns();
    reached->sweeps = converge(own, cap, settings.check_every);
    reached->seconds = (double)(clock_ns() - start) * 1e-9;
    own->loop->answer(own->plain, &own->recast.solution);
    reached->checksum = solution_checksum(&own->recast.solution);
    if (!judge_answer(&own->recast.set, settings, &own->recast.solution, &reached->answer, failure))
        return SUBJECT_ERROR;
    reached->verdict = verdict_on(&reached->answer, settings,
                                  own->met ? CAROM_VERDICT_STALLED : CAROM_VERDICT_UNFINISHED);
    return SUBJECT_READY;
}

static double time_converging(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    (void)stage;
    struct converging *own = self->state;
    own->loop->restore(own->plain);
    stopwatch_start(&fixture->watch);
    converge(own, fixture->problem.settings.sweeps, fixture->problem.settings.check_every);
    return stopwatch_stop(&fixture->watch);
}

static void release_converging(struct subject *self)
{
    struct converging *own = self->state;
    if (!own)
        return;
    own->loop->destroy(own->plain);
    recast_close(&own->recast);
    free(own);
}

/* Where the variants make the sweeps that a tolerance takes in their order, it makes those that it
 * takes in its own. */
static bool count_sweeps(struct subject *self, const struct problem *problem,
                         struct failure *failure)
{
    if (!has_tolerance(problem->counted_to))
        return true;
    const struct problem open = {.set = problem->set, .settings = problem->counted_to};
    struct subject counter = converging_baseline();
    struct converging *own = open_converging(&counter, &open, failure);
    if (own)
        self->reached.sweeps = converge(own, open.settings.sweeps, open.settings.check_every);
    release_converging(&counter);
    return own != NULL;
}

static bool find_residual(struct subject *self, const struct fixture *fixture,
                          struct failure *failure)
{
    const struct problem *problem = &fixture->problem;
    struct settings settings = problem->settings;
    settings.sweeps = subject_sweeps(self, problem);
    return self->has_residual =
               solve_plainly(NULL, problem->set, settings, &fixture->solution, failure) &&
               judge_answer(problem->set, settings, &fixture->solution, &self->reached.answer,
                            failure);
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    struct verdict verdict;
    if (!count_sweeps(self, &fixture->problem, failure) ||
        !verify_input_order(&fixture->verifier, (struct solver_under_test){solve_plainly, NULL},
                            &verdict, failure) ||
        (fixture->problem.wants_residuals && !find_residual(self, fixture, failure)))
        return SUBJECT_ERROR;
    self->units = (double)fixture->problem.set->contacts;
    self->checksum = verdict.checksum;
    const struct plain_loop *loop = self->description;
    self->state = loop->create(fixture->problem.set, (float)fixture->problem.settings.bounce_below);
    if (self->state)
        return readiness_from_verdict(&verdict, failure);
    failure_write(failure, "%s: out of memory for the baseline", fixture->problem.set->label);
    return SUBJECT_ERROR;
}

static void run_stages(const struct subject *self, int sweeps, enum timed_stage first,
                       enum timed_stage last)
{
    const struct plain_loop *loop = self->description;
    struct plain *plain = self->state;
    if (first <= TIMED_LOAD && TIMED_LOAD <= last)
        loop->load(plain);
    if (first <= TIMED_SWEEP && TIMED_SWEEP <= last)
        loop->sweep(plain, sweeps);
    if (first <= TIMED_STORE && TIMED_STORE <= last)
        loop->store(plain);
}

static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    const enum timed_stage first = stage > TIMED_STORE ? TIMED_LOAD : stage;
    const int sweeps = subject_sweeps(self, &fixture->problem);
    const struct plain_loop *loop = self->description;
    loop->restore(self->state);
    run_stages(self, sweeps, TIMED_LOAD, first - 1);
    stopwatch_start(&fixture->watch);
    run_stages(self, sweeps, first, stage);
    return stopwatch_stop(&fixture->watch);
}

static void release(struct subject *self)
{
    const struct plain_loop *loop = self->description;
    loop->destroy(self->state);
}

struct subject baseline_subject(const struct set *set)
{
    static const struct subject_ops ops = {prepare, NULL, time_stage, release};
    const unsigned unplanned = STAGES_OF_A_SOLVE & ~STAGE_BIT(TIMED_PLAN);
    struct subject subject = {.ops = &ops,
                              .role = ROLE_BASELINE,
                              .stages = set->pair_step ? STAGE_BIT(TIMED_SOLVE) : unplanned,
                              .method = &method_gauss_seidel,
                              .description = plain_loop_for(set),
                              .variant.threads = 1,
                              .width = 1};
    subject_set_name(&subject, "plain", "input");
    return subject;
}

struct subject converging_baseline(void)
{
    static const struct subject_ops ops = {prepare_to_converge, NULL, time_converging,
                                           release_converging};
    struct subject subject = baseline_subject(&(struct set){.pair_step = 0});
    subject.ops = &ops;
    subject.attempt = attempt;
    subject.stages = STAGE_BIT(TIMED_CONVERGE);
    return subject;
}
