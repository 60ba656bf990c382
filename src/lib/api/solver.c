/* A solver's life, and what it tells of itself. */
#include "solver.h"

#include "lib/machine/cpu.h"
#include "lib/machine/float_mode.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The variables are someone else's word than the caller's, so their faults are not its errors. */
static void read_environment(carom_solver *solver)
{
    const char *kernel = getenv("CAROM_KERNEL"), *profile = getenv("CAROM_PROFILE");
    if (kernel && *kernel && carom_set_kernel(solver, kernel) != CAROM_OK)
        snprintf(solver->selector.kernel_variable_trouble,
                 sizeof solver->selector.kernel_variable_trouble, "%s",
                 solver->error.public.message);
    solver->selector.kernel_variable = solver->selector.wanted.kernel;
    solver->selector.wanted.kernel = NULL;
    if (profile && *profile)
        carom_set_profile(solver, profile);
}

void solver_ignore_environment(carom_solver *solver)
{
    solver->selector.kernel_variable = NULL;
    carom_set_profile(solver, NULL);
}

carom_status carom_create(carom_solver **solver)
{
    if (!solver)
        return CAROM_BAD_ARGUMENT;
    carom_solver *made = *solver = memory_allocate(sizeof *made);
    if (!made)
        return CAROM_NO_MEMORY;
    *made = (carom_solver){.method = &method_gauss_seidel,
                           .options = {.sweeps = 8, .check_every = 8},
                           .step_options = default_step_options(),
                           .world = CAROM_NO_WORLD,
                           .bounce_below = INFINITY,
                           .planned_ordering = &ordering_greedy,
                           .executor = &openmp_executor,
                           .selector.cpu_runs_well = cpu_runs_well(),
                           .stale = "there is no plan yet"};
    float_mode mode;
    float_mode_enter(&mode);
    topology_read(&made->selector.topology);
    made->selector.default_threads = made->openmp_threads =
        team_default_threads(&made->selector.topology);
    float_mode_leave(&mode);
    read_environment(made);
    error_clear(&made->error);
    return CAROM_OK;
}

void leave_ranks(carom_solver *solver)
{
    domain_release(&solver->domain);
    solver->state.ranks = NULL;
    solver->state.sharing = NULL;
    solver->state.other_ranks_rows = 0;
}

void carom_destroy(carom_solver *solver)
{
    if (!admits(solver))
        return;
    leave_ranks(solver);
    state_release(&solver->state);
    persistent_release(&solver->persistent);
    free(solver);
}

const carom_error *carom_last_error(const carom_solver *solver)
{
    static const carom_error no_solver = {
        sizeof no_solver,     CAROM_BAD_ARGUMENT,   "", "", CAROM_NO_ROW,
        "the solver is null", "the solver is null", 0};
    /* The solver's own error belongs to the outer call. */
    static const char busy[] = "the solver is part way through the call that called back";
    static const carom_error in_callback = {
        sizeof in_callback, CAROM_OUT_OF_ORDER, "", "", CAROM_NO_ROW, busy, busy, 0};
    if (!solver)
        return &no_solver;
    return solver->phase == PHASE_IN_CALLBACK ? &in_callback : &solver->error.public;
}

static bool is_available(const carom_solver *solver)
{
    return solver && solver->phase != PHASE_IN_CALLBACK;
}

bool admits(carom_solver *solver)
{
    if (!is_available(solver))
        return false;
    error_clear(&solver->error);
    ranks_begin(&solver->domain.ranks);
    return true;
}

carom_status enter(carom_solver *solver, enum phase phase)
{
    static const char *const reasons[] = {
        [PHASE_IDLE] = "no solve is open; call carom_begin or carom_begin_step",
        [PHASE_OPEN] = "a solve is open; call carom_end or carom_cancel"};
    if (!admits(solver))
        return carom_last_error(solver)->status;
    return solver->phase == phase ? CAROM_OK
                                  : error_set(&solver->error, CAROM_OUT_OF_ORDER, NOWHERE, "%s",
                                              reasons[solver->phase]);
}

carom_status enter_alone(carom_solver *solver, const char *what)
{
    const carom_status status = enter(solver, PHASE_IDLE);
    return status == CAROM_OK ? check_alone(solver, what) : status;
}

carom_status check_alone(carom_solver *solver, const char *what)
{
    return !solver->state.ranks
               ? CAROM_OK
               : error_set(&solver->error, CAROM_UNAVAILABLE, NOWHERE,
                           "%s cannot span ranks, and this solver has a communicator", what);
}

struct team_report run_team(carom_solver *solver, struct team_request team, leader_work *work,
                            void *context)
{
    const enum phase phase = solver->phase;
    solver->phase = PHASE_IN_CALLBACK;
    const struct team_report report = dispatcher_run(team, work, context);
    solver->phase = phase;
    return report;
}

carom_status run_planned_team(carom_solver *solver, leader_work *work, void *context)
{
    solver->latest_team = run_team(solver, team_for(solver, &solver->state.variant), work, context);
    solver->selector.pool_was_idle = solver->executor != &openmp_executor &&
                                     solver->state.variant.threads > 1 &&
                                     solver->latest_team.threads == 1;
    return solver->error.public.status;
}

const char *carom_version(void)
{
#define QUOTE_VERSION(major, minor, patch) #major "." #minor "." #patch
#define VERSION_TEXT(major, minor, patch) QUOTE_VERSION(major, minor, patch)
    return VERSION_TEXT(CAROM_VERSION_MAJOR, CAROM_VERSION_MINOR, CAROM_VERSION_PATCH);
}

const char *carom_explain(carom_solver *solver)
{
    return is_available(solver) ? explain_choice(&solver->selector)
                                : carom_last_error(solver)->message;
}

struct demand demand_of(const carom_solver *solver, const struct contact_table *contacts)
{
    const struct model *model = contacts->model;
    const bool joins = ordering_joins(solver_ordering(solver, model->has_substeps), model);
    return (struct demand){model, contacts->precision,
                           contacts->kinds | (joins ? joining_kind(contacts) : 0)};
}

carom_status check_kernel(carom_solver *solver, const struct kernel *kernel, struct demand demand)
{
    if (kernel_serves(kernel, demand))
        return CAROM_OK;
    if (!kernel->experiment)
        return refuse_model(demand.model, demand.precision, &solver->error);
    return error_set(
        &solver->error, CAROM_UNAVAILABLE, NOWHERE,
        "kernel %s is an experiment, which has no steps and no manifolds, 3D or double precision%s",
        kernel->name, is_local_model(demand.model->index) ? ", and no local problems" : "");
}

carom_status out_of_memory(carom_solver *solver, const struct pool *pool)
{
    if (solver->state.model && is_local_model(solver->state.model->index))
        return error_set(&solver->error, CAROM_NO_MEMORY, NOWHERE,
                         "out of memory: %zu bytes for %s, with %zu contacts", pool->refused_bytes,
                         pool->refused, solver->state.plan.rows);
    return error_set(&solver->error, CAROM_NO_MEMORY, NOWHERE,
                     "out of memory: %zu bytes for %s, with %zu bodies and %zu contacts",
                     pool->refused_bytes, pool->refused, solver->state.plan.bodies,
                     solver->state.plan.rows);
}

carom_outcome blank_outcome(const carom_solver *solver, struct variant variant)
{
    return (carom_outcome){
        .kernel = variant.kernel->name,
        .schedule = schedule_name(variant.schedule),
        .ordering = (variant.schedule ? solver->planned_ordering : &ordering_greedy)->name,
        .residual = NAN,
        .energy_before = NAN,
        .energy_after = NAN,
        .method = solver->method->name,
        .precision = precision_type(solver->precision),
        .residual_scale = NAN,
        .growing_contact = CAROM_NO_ROW,
        .ranks = ranks_count(solver->state.ranks)};
}

void deliver_outcome(const carom_solver *solver, carom_outcome *to, carom_outcome *from)
{
    if (!to)
        return;
    from->threads = solver->latest_team.threads;
    from->pinned = solver->latest_team.pinned;
    size_t size = to->size;
    memcpy(to, from, size < sizeof *from ? size : sizeof *from);
    to->size = size;
}

void solver_stop_when(carom_solver *solver, stop_test *is_due, void *context)
{
    solver->options.is_due = is_due;
    solver->options.due_context = context;
}
