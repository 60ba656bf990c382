/* The library's variants as subjects. */
#include "subject.h"

#include "suite/scene/simulate/changes.h"
#include "suite/solve/selection.h"

#include <math.h>
#include <string.h>

static bool is_default(const struct subject *self, const carom_outcome *chosen)
{
    const struct variant *variant = &self->variant;
    return strcmp(chosen->kernel, variant->kernel->name) == 0 &&
           chosen->threads == variant->threads &&
           (!variant->schedule ||
            strcmp(chosen->schedule, schedule_name(variant->schedule)) == 0) &&
           variant->placement == CAROM_PLACEMENT_NONE && variant->tile == 0;
}

static bool activate(struct subject *self, struct fixture *fixture, struct failure *failure)
{
    struct view view;
    view_open(&view, fixture->problem.set, &fixture->solution, false);
    return plan_set(fixture->solver, fixture->problem.set, &view, fixture->problem.settings,
                    self->variant) == CAROM_OK ||
           solver_failed(fixture->solver, fixture->problem.set, failure);
}

/* A quiet fallback would put one variant's time under another's name. */
static enum readiness readiness_from_outcome(const struct subject *self, const carom_outcome *ran,
                                             struct failure *failure)
{
    return variant_shortfall(self->variant, ran, failure->text, sizeof failure->text)
               ? SUBJECT_SKIPPED
               : SUBJECT_READY;
}

static enum readiness check_replay(struct subject *self, struct fixture *fixture,
                                   struct failure *failure)
{
    const struct recording *recording = &fixture->problem.scene->recording;
    struct replay replay;
    if (!activate(self, fixture, failure) ||
        (recording_replay(recording, fixture->solver, &fixture->watch, &replay) != CAROM_OK &&
         !solver_failed(fixture->solver, fixture->problem.set, failure)))
        return SUBJECT_ERROR;
    self->checksum = replay.checksum;
    self->touching = recording->changes[recording->steps - 1].manifolds;
    if (replay.checksum == recording->checksum || self->variant.kernel->inexact)
        return readiness_from_outcome(self, &replay.outcome, failure);
    failure_write(failure, "bits: after %zu steps of the scene, its bodies are not those of scalar",
                  recording->steps);
    return SUBJECT_WRONG;
}

/* Variants with the same bits have the same residual. */
static bool find_residual(struct subject *self, struct fixture *fixture, struct failure *failure)
{
    const struct problem *problem = &fixture->problem;
    struct attempt *judged = &fixture->judged;
    if (judged->checksum != self->checksum &&
        !(solve_set(fixture->solver, problem->set, problem->settings, self->variant,
                    &fixture->solution, NULL, failure) &&
          judge_answer(problem->set, problem->settings, &fixture->solution, &judged->answer,
                       failure)))
        return false;
    judged->checksum = self->checksum;
    self->reached.answer = judged->answer;
    return self->has_residual = true;
}

static enum readiness prepare_to_sweep(struct subject *self, struct fixture *fixture,
                                       struct failure *failure)
{
    const struct variant *variant = &self->variant;
    struct verdict verdict;
    if (!verify_variant(&fixture->verifier, *variant, &verdict, failure))
        return SUBJECT_ERROR;
    if (readiness_from_verdict(&verdict, failure) == SUBJECT_WRONG)
        return SUBJECT_WRONG;
    self->checksum = verdict.checksum;
    self->solver_bytes = procedure_of(fixture->problem.set)->is_planned
                             ? (double)solver_bytes_in_use(fixture->solver)
                             : 0;
    if (fixture->problem.wants_residuals && !find_residual(self, fixture, failure))
        return SUBJECT_ERROR;
    const enum readiness readiness = readiness_from_outcome(self, &verdict.outcome, failure);
    return readiness == SUBJECT_READY && self->timed_steps > 0
               ? check_replay(self, fixture, failure)
               : readiness;
}

/* Thousands of sweeps round the velocities away from the impulses. An answer whose only fault is
 * that this passed the tolerance has not reached it, but its kernel is not wrong. */
static bool has_only_drifted(const struct set *set, const struct solution *solution,
                             const struct attempt *reached)
{
    struct scales scales = {.arm = NULL};
    struct finding balance = {.mark = MARK_FAIL};
    if (!procedure_of(set)->is_local &&
        answer_fault(&reached->answer) == &reached->answer.balance && scales_measure(&scales, set))
        check_balance(set, &scales, (struct drift){reached->sweeps, INFINITY}, solution, &balance);
    scales_release(&scales);
    return balance.mark == MARK_PASS;
}

static bool is_past(void *deadline, size_t sweeps, size_t cap, double residual)
{
    (void)sweeps, (void)cap, (void)residual;
    return clock_ns() > *(const uint64_t *)deadline;
}

static enum readiness solve_and_judge(struct subject *self, struct fixture *fixture, int cap,
                                      bool is_limited, struct failure *failure)
{
    const struct set *set = fixture->problem.set;
    const struct solution *solution = &fixture->solution;
    struct settings settings = fixture->problem.settings;
    settings.sweeps = cap;
    struct solution_column columns[SOLUTION_COLUMNS];
    spoil_columns(columns, solution_columns(solution, columns));

    carom_outcome outcome;
    const uint64_t start = clock_ns();
    uint64_t deadline = deadline_for(&fixture->problem);
    solver_stop_when(fixture->solver, is_limited ? is_past : NULL, &deadline);
    const bool solved =
        solve_set(fixture->solver, set, settings, self->variant, solution, &outcome, failure);
    solver_stop_when(fixture->solver, NULL, NULL);
    if (!solved)
        return SUBJECT_ERROR;
    self->reached = (struct attempt){.seconds = (double)(clock_ns() - start) * 1e-9,
                                     .sweeps = outcome.sweeps,
                                     .verdict = outcome.verdict};
    self->reached.checksum = result_checksum(set, settings, solution);
    if (!judge_answer(set, settings, solution, &self->reached.answer, failure))
        return SUBJECT_ERROR;
    if (outcome.converged && has_only_drifted(set, solution, &self->reached))
        self->reached.verdict = CAROM_VERDICT_STALLED;
    if (is_limited)
        hold_to_time_limit(&self->reached, &fixture->problem);
    return readiness_from_outcome(self, &outcome, failure);
}

static enum readiness attempt(struct subject *self, struct fixture *fixture, int cap,
                              struct failure *failure)
{
    return solve_and_judge(self, fixture, cap, fixture->problem.time_limit > 0, failure);
}

/* Exact kernels all have scalar's bits. So if it does not reach the tolerance, none of them is run
 * to the cap to show the same again. But scalar is slow, so under a time limit each has its own try
 * first, and scalar only checks the bits of one that got there. */
static enum readiness prepare_exact(struct subject *self, struct fixture *fixture,
                                    struct failure *failure)
{
    const struct problem *problem = &fixture->problem;
    const struct attempt *expected = &fixture->of_scalar;
    struct subject scalar = converging_variant(problem, scalar_variant());
    const bool is_scalar = strcmp(self->name, scalar.name) == 0,
               goes_first = problem->time_limit > 0;
    enum readiness readiness =
        goes_first ? prepare_to_converge(self, fixture, failure) : SUBJECT_READY;
    if (goes_first && (readiness != SUBJECT_READY || is_scalar))
        return readiness;
    if (expected->verdict == CAROM_VERDICT_NONE) {
        if (solve_and_judge(&scalar, fixture, problem->settings.sweeps, false, failure) !=
            SUBJECT_READY)
            return SUBJECT_ERROR;
        fixture->of_scalar = scalar.reached;
    }
    if (!goes_first && (expected->verdict != CAROM_VERDICT_CONVERGED || is_scalar)) {
        self->reached = *expected;
        self->checksum = expected->checksum;
        return readiness_from_attempt(expected, failure);
    }
    readiness = goes_first ? readiness : prepare_to_converge(self, fixture, failure);
    if (readiness == SUBJECT_ERROR ||
        (self->checksum == expected->checksum && self->reached.sweeps == expected->sweeps))
        return readiness;
    failure_write(failure, "bits: its answer after %d sweeps is not that of scalar after %d",
                  self->reached.sweeps, expected->sweeps);
    return SUBJECT_WRONG;
}

static enum readiness prepare(struct subject *self, struct fixture *fixture,
                              struct failure *failure)
{
    const struct kernel *kernel = self->variant.kernel;
    const char *reason =
        reason_to_leave_out(kernel, fixture->problem.set, fixture->problem.settings);
    if (reason) {
        failure_write(failure, "%s %s", kernel->name, reason);
        return SUBJECT_SKIPPED;
    }
    self->is_default = is_default(self, &fixture->by_default);
    self->units = (double)fixture->problem.set->contacts; /* a scene has run since it was listed */
    return (!self->attempt    ? prepare_to_sweep
            : kernel->inexact ? prepare_to_converge
                              : prepare_exact)(self, fixture, failure);
}

static double time_replay(struct fixture *fixture)
{
    struct replay replay;
    const carom_status status = recording_replay(&fixture->problem.scene->recording,
                                                 fixture->solver, &fixture->watch, &replay);
    fixture->waited_seconds += replay.waited_seconds;
    return status == CAROM_OK ? replay.seconds : -1;
}

static carom_status run_stages(carom_solver *solver, const struct set *set, const struct view *view,
                               unsigned stages)
{
    return procedure_of(set)->is_local
               ? solver_run_local_stages(solver, &view->local, stages, NULL)
               : solver_run_stages(solver, &view->bodies, &view->contacts, stages, NULL);
}

/* Velocities are updated in place, as an engine would have it, and as the baseline does. */
static double time_stage(struct subject *self, struct fixture *fixture, enum timed_stage stage)
{
    static const struct {
        unsigned before, timed;
    } pieces[TIMED_STAGES] = {[TIMED_LOAD] = {0, STAGE_LOAD},
                              [TIMED_SWEEP] = {STAGE_LOAD, STAGE_SWEEP},
                              [TIMED_STORE] = {STAGE_LOAD | STAGE_SWEEP, STAGE_STORE}};
    if (times_moving_scene(self, stage))
        return time_replay(fixture);
    stage = stage == TIMED_STEP || stage == TIMED_CONVERGE ? TIMED_TOTAL : stage;
    const struct set *set = fixture->problem.set;
    carom_solver *solver = fixture->solver;
    struct view view;
    const bool is_local = procedure_of(set)->is_local;
    view_open(&view, set, &fixture->solution, !is_local);
    for (size_t k = 0; !is_local && k < set_space(set)->velocities; k++)
        reals_copy(fixture->solution.velocity[k], set->body[set_space(set)->velocity[k]],
                   set->bodies);
    carom_status status = CAROM_OK;
    if (pieces[stage].before)
        status = run_stages(solver, set, &view, pieces[stage].before);

    uint64_t waited_ns = 0;
    ranks_agree(set->whole.ranks, true); /* a common start */
    stopwatch_start(&fixture->watch);
    if (stage == TIMED_PLAN || stage == TIMED_TOTAL) {
        status = is_local ? carom_plan_local(solver, &view.local)
                          : carom_plan(solver, &view.bodies, &view.contacts);
        waited_ns = solver_latest_team(solver).waited_ns;
    }
    if (status == CAROM_OK && pieces[stage].timed)
        status = run_stages(solver, set, &view, pieces[stage].timed);
    if (status == CAROM_OK && (stage == TIMED_SOLVE || stage == TIMED_TOTAL))
        status = solve_planned_set(solver, set, &view, NULL);
    double seconds = stopwatch_stop(&fixture->watch);

    if (stage != TIMED_PLAN)
        waited_ns += solver_latest_team(solver).waited_ns;
    fixture->waited_seconds += (double)waited_ns * 1e-9;
    return status == CAROM_OK ? seconds : -1;
}

struct subject variant_subject(const struct problem *problem, struct variant variant)
{
    const struct set *set = problem->set;
    static const struct subject_ops ops = {prepare, activate, time_stage, NULL, NULL};
    struct subject subject = {.ops = &ops,
                              .role = ROLE_VARIANT,
                              .stages = stages_of(set),
                              .timed_steps = timed_steps_of(problem->scene),
                              .method = method_of(problem->settings),
                              .precision = set->precision,
                              .variant = variant,
                              .width = variant.kernel->width};
    subject_set_name(&subject, variant.kernel->name, schedule_name(variant.schedule));
    variant_name(variant, subject.name, sizeof subject.name); /* adds any placement and tile */
    return subject;
}

struct subject converging_variant(const struct problem *problem, struct variant variant)
{
    struct subject subject = variant_subject(problem, variant);
    subject.attempt = attempt;
    subject.stages = STAGE_BIT(TIMED_CONVERGE);
    return subject;
}
