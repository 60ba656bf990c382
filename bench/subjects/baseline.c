/* The plain loop as a subject. */
#include "subject.h"

#include "plain.h"

static bool solve_plainly(void *context, const struct set *set, struct settings settings,
                          const struct solution *solution, struct failure *failure)
{
    (void)context;
    struct plain *plain = plain_create(set, (float)settings.bounce_below);
    if (!plain)
        return FAIL(failure, "%s: out of memory for the baseline", set->label);
    plain_load(plain);
    plain_sweep(plain, settings.sweeps);
    plain_store(plain);
    plain_export(plain, solution);
    plain_destroy(plain);
    return true;
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    struct verdict verdict;
    if (!verify_input_order(&fixture->verifier, (struct solver_under_test){solve_plainly, NULL},
                            &verdict, failure))
        return SUBJECT_ERROR;
    self->units = (double)fixture->set->contacts;
    self->checksum = verdict.checksum;
    self->state = plain_create(fixture->set, (float)fixture->settings.bounce_below);
    if (self->state)
        return readiness_from_verdict(&verdict, failure);
    failure_write(failure, "%s: out of memory for the baseline", fixture->set->label);
    return SUBJECT_ERROR;
}

static void run_stages(struct plain *plain, int sweeps, enum timed_stage first,
                       enum timed_stage last)
{
    if (first <= TIMED_LOAD && TIMED_LOAD <= last)
        plain_load(plain);
    if (first <= TIMED_SWEEP && TIMED_SWEEP <= last)
        plain_sweep(plain, sweeps);
    if (first <= TIMED_STORE && TIMED_STORE <= last)
        plain_store(plain);
}

static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    const enum timed_stage first = stage > TIMED_STORE ? TIMED_LOAD : stage;
    plain_restore(self->state);
    run_stages(self->state, fixture->settings.sweeps, TIMED_LOAD, first - 1);
    stopwatch_start(&fixture->watch);
    run_stages(self->state, fixture->settings.sweeps, first, stage);
    return stopwatch_stop(&fixture->watch);
}

static void release(struct subject *self)
{
    plain_destroy(self->state);
}

struct subject baseline_subject(const struct set *set)
{
    static const struct subject_ops ops = {prepare, NULL, time_stage, release};
    const unsigned unplanned = STAGES_OF_A_SOLVE & ~STAGE_BIT(TIMED_PLAN);
    struct subject subject = {.ops = &ops,
                              .role = ROLE_BASELINE,
                              .stages = set->pair_step ? STAGE_BIT(TIMED_SOLVE) : unplanned,
                              .variant.threads = 1,
                              .width = 1};
    subject_set_name(&subject, "plain", "input");
    return subject;
}
