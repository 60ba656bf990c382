/* The library's variants as subjects. */
#include "subject.h"

#include "suite/solve/selection.h"

#include <string.h>

static bool is_default(const struct subject *self, const carom_outcome *chosen)
{
    const struct variant *variant = &self->variant;
    return strcmp(chosen->kernel, variant->kernel->name) == 0 &&
           chosen->threads == variant->threads &&
           (!variant->schedule || strcmp(chosen->schedule, variant->schedule->name) == 0) &&
           variant->placement == CAROM_PLACEMENT_NONE && variant->tile == 0;
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    const struct variant *variant = &self->variant;
    const char *reason = reason_to_leave_out(variant->kernel, fixture->set, fixture->settings);
    if (reason) {
        failure_write(failure, "%s %s", variant->kernel->name, reason);
        return SUBJECT_SKIPPED;
    }
    struct verdict verdict;
    if (!verify_variant(&fixture->verifier, *variant, &verdict, failure))
        return SUBJECT_ERROR;
    if (readiness_from_verdict(&verdict, failure) == SUBJECT_WRONG)
        return SUBJECT_WRONG;
    self->units = (double)fixture->set->contacts;
    self->checksum = verdict.checksum;
    self->solver_bytes = fixture->set->pair_step ? 0 : (double)solver_bytes_in_use(fixture->solver);
    self->is_default = is_default(self, &fixture->by_default);

    /* A quiet fallback would put one variant's time under another's name. */
    return variant_shortfall(*variant, &verdict.outcome, failure->text, sizeof failure->text)
               ? SUBJECT_SKIPPED
               : SUBJECT_READY;
}

static bool activate(struct subject *self, struct fixture *fixture, struct failure *failure)
{
    struct view view;
    view_open(&view, fixture->set, &fixture->solution, false);
    return plan_set(fixture->solver, fixture->set, &view, fixture->settings, self->variant) ==
               CAROM_OK ||
           solver_failed(fixture->solver, fixture->set, failure);
}

/* Velocities are updated in place, as an engine would have it, and as the baseline does. */
static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    static const struct {
        unsigned before, timed;
    } pieces[TIMED_STAGES] = {[TIMED_LOAD] = {0, STAGE_LOAD},
                              [TIMED_SWEEP] = {STAGE_LOAD, STAGE_SWEEP},
                              [TIMED_STORE] = {STAGE_LOAD | STAGE_SWEEP, STAGE_STORE}};
    (void)self;
    stage = stage == TIMED_STEP ? TIMED_TOTAL : stage;
    const struct set *set = fixture->set;
    carom_solver *solver = fixture->solver;
    struct view view;
    view_open(&view, set, &fixture->solution, true);
    for (size_t k = 0; k < VELOCITIES; k++)
        memcpy(fixture->solution.velocity[k].singles, set->body[k].singles,
               set->bodies * sizeof(float));
    carom_status status = CAROM_OK;
    if (pieces[stage].before)
        status =
            solver_run_stages(solver, &view.bodies, &view.contacts, pieces[stage].before, NULL);

    stopwatch_start(&fixture->watch);
    if (stage == TIMED_PLAN || stage == TIMED_TOTAL)
        status = carom_plan(solver, &view.bodies, &view.contacts);
    if (status == CAROM_OK && pieces[stage].timed)
        status = solver_run_stages(solver, &view.bodies, &view.contacts, pieces[stage].timed, NULL);
    if (status == CAROM_OK && (stage == TIMED_SOLVE || stage == TIMED_TOTAL))
        status = solve_planned_set(solver, set, &view, NULL);
    double seconds = stopwatch_stop(&fixture->watch);

    if (stage != TIMED_PLAN)
        fixture->waited_seconds += (double)solver_latest_team(solver).waited_ns * 1e-9;
    return status == CAROM_OK ? seconds : -1;
}

struct subject variant_subject(const struct set *set, struct variant variant)
{
    static const struct subject_ops ops = {prepare, activate, time_stage, NULL};
    struct subject subject = {.ops = &ops,
                              .role = ROLE_VARIANT,
                              .stages = set->pair_step ? STAGE_BIT(TIMED_SOLVE)
                                        : set_is_step(set)
                                            ? STAGE_BIT(TIMED_PLAN) | STAGE_BIT(TIMED_STEP)
                                            : STAGES_OF_A_SOLVE,
                              .variant = variant,
                              .width = variant.kernel->width};
    subject_set_name(&subject, variant.kernel->name, schedule_name(variant.schedule));
    variant_name(variant, subject.name, sizeof subject.name); /* adds any placement and tile */
    return subject;
}
