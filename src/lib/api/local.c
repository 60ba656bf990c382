/* carom_plan_local and carom_solve_local. */
#include "call.h"

#include "lib/persist/layout.h"

static carom_status make_plan(carom_solver *solver, const carom_local_problem *problem)
{
    struct state *state = &solver->state;
    struct local_plan *local = &solver->local;
    const struct demand demand = {local_model((size_t)problem->dimensions), solver->precision, 1};
    if (!kernel_serves(kernel_table[0], demand))
        return refuse_model(demand.model, demand.precision, &solver->error);
    solver->planned_ordering = ordering_for(solver->ordering, false);
    if (solver->planned_ordering != &ordering_greedy)
        return error_set(&solver->error, CAROM_UNAVAILABLE, NOWHERE,
                         "the ordering %s needs bodies; a local problem takes only greedy",
                         solver->planned_ordering->name);
    state->model = demand.model;
    carom_status status = local_colour(local, &state->plan, problem, &solver->error);
    if (status != CAROM_OK)
        return status == CAROM_NO_MEMORY ? out_of_memory(solver, &state->plan.pool) : status;
    state->space = demand.model->space;
    state->precision = demand.precision;
    state->variant = choose_for_local(
        &solver->selector,
        (struct request){WORK_NETWORK, problem->count, demand, false, solver->options.sweeps},
        state->plan.colours, local->starts[problem->count]);
    if ((status = check_kernel(solver, state->variant.kernel, demand)) != CAROM_OK)
        return status;
    if (!local_arrange(local, state,
                       loops_for(state->variant.kernel, demand.model, demand.precision, 0)))
        return out_of_memory(solver, &state->plan.pool);
    if ((status = reserve_model(solver, demand.model)) == CAROM_OK)
        local_attach(local, state);
    return status;
}

carom_status carom_plan_local(carom_solver *solver, const carom_local_problem *problem)
{
    carom_status status = enter_alone(solver, "a local problem");
    if (status != CAROM_OK)
        return status;
    layout_leave(&solver->persistent, &solver->state, false);
    solver->state.is_persistent = false;
    status = local_check(problem, &solver->error);
    return note_plan(solver, status == CAROM_OK ? make_plan(solver, problem) : status);
}

static carom_status check_plan(carom_solver *solver, const carom_local_problem *problem)
{
    const struct state *state = &solver->state;
    struct error *error = &solver->error;
    if (solver->stale || !is_local_model(state->model->index))
        return error_set(error, CAROM_STALE_PLAN, NOWHERE, "%s; call carom_plan_local",
                         solver->stale ? solver->stale : "the plan is for bodies");
    const bool of_count = problem->count != state->plan.rows;
    if (of_count || (size_t)problem->dimensions != state->space->dimensions)
        return error_set(
            error, CAROM_STALE_PLAN, local_place(of_count ? "count" : "dimensions", CAROM_NO_ROW),
            "it has %zu contacts in %dD, but had %zu in %zuD when planned; call "
            "carom_plan_local again",
            problem->count, problem->dimensions, state->plan.rows, state->space->dimensions);
    if (problem->count > 0 && !problem->out_r.data && !problem->out_u.data)
        return error_set(error, CAROM_BAD_ARGUMENT, local_place("out_r", CAROM_NO_ROW),
                         "out_r is missing, as is out_u");
    return CAROM_OK;
}

struct local_call {
    struct call call;
    struct local_transfer transfer;
    unsigned stages;
};

static bool load(struct local_call *self, struct dispatcher *dispatcher)
{
    struct call *call = &self->call;
    struct state *state = call->transfer.state;
    if (!local_load(&self->transfer, dispatcher))
        return false;
    if (needs_scale(&call->solver->options))
        call->outcome.residual_scale = state_fastest_approach(state, dispatcher);
    if (self->transfer.is_warm && call_needs_no_impulse(call)) {
        self->transfer.is_warm = false;
        local_load(&self->transfer, dispatcher);
    }
    if (call->method->begin)
        call->method->begin(state, dispatcher);
    return true;
}

static void lead(struct dispatcher *dispatcher, void *context)
{
    struct local_call *self = context;
    if ((self->stages & STAGE_LOAD && !load(self, dispatcher)) ||
        (self->stages & STAGE_SWEEP && !call_method(&self->call, dispatcher)) ||
        (self->stages & STAGE_STORE && !local_store(&self->transfer, dispatcher)))
        local_explain(&self->transfer, &self->call.solver->error);
}

carom_status solver_run_local_stages(carom_solver *solver, const carom_local_problem *problem,
                                     unsigned stages, carom_outcome *outcome)
{
    carom_status status = enter_alone(solver, "a local problem");
    if (status == CAROM_OK)
        status = local_check(problem, &solver->error);
    if (status == CAROM_OK)
        status = check_plan(solver, problem);
    if (status == CAROM_OK)
        status = outcome_check(outcome, &solver->error);
    if (status != CAROM_OK)
        return status;
    struct local_call self = {{solver,
                               solver->method,
                               &system_local,
                               {.state = &solver->state},
                               blank_outcome(solver, solver->state.variant)},
                              {&solver->state, &solver->local, problem, problem->r.data != NULL},
                              stages};
    return call_finish(&self.call, run_planned_team(solver, lead, &self), outcome);
}

carom_status carom_solve_local(carom_solver *solver, const carom_local_problem *problem,
                               carom_outcome *outcome)
{
    return solver_run_local_stages(solver, problem, STAGE_ALL, outcome);
}
