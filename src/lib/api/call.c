#include "call.h"

#include "lib/domain/copies.h"
#include "lib/machine/float_mode.h"
#include "ranks.h"

#include <math.h>

static carom_status open_tables(struct call *call, carom_solver *solver, bool steps, double dt,
                                const carom_bodies *bodies, const carom_contacts *contacts)
{
    struct transfer *given = &call->transfer;
    call->solver = solver;
    call->system = &system_of_bodies;
    given->state = &solver->state;
    carom_status status = network_tables_open(&given->bodies, &given->contacts, bodies, contacts,
                                              solver->precision, &solver->error);
    given->contacts.world = solver->state.world;
    if (status == CAROM_OK)
        status = join_call(solver, steps ? COLLECTIVE_STEP : COLLECTIVE_SOLVE, dt, &given->bodies,
                           &given->contacts);
    return status == CAROM_OK
               ? take_model(steps, &given->bodies, 1, &given->contacts, &solver->error)
               : status;
}

carom_status call_open(struct call *call, carom_solver *solver, bool steps,
                       const carom_bodies *bodies, const carom_contacts *contacts)
{
    return open_tables(call, solver, steps, 0, bodies, contacts);
}

carom_status call_check_plan(const struct call *call)
{
    const struct transfer *given = &call->transfer;
    const struct plan *plan = &given->state->plan;
    struct error *error = &call->solver->error;
    const size_t rows =
        given->state->ranks ? call->solver->domain.migration.splice.own_rows : plan->rows;
    if (given->bodies.count != plan->bodies || given->contacts.count != rows) {
        bool of_bodies = given->bodies.count != plan->bodies;
        return error_set(error, CAROM_STALE_PLAN,
                         (struct place){of_bodies ? "bodies" : "contacts", "count", CAROM_NO_ROW},
                         "count is %zu, but was %zu when planned; call carom_plan again",
                         of_bodies ? given->bodies.count : given->contacts.count,
                         of_bodies ? plan->bodies : rows);
    }
    const struct state *state = given->state;
    if (given->contacts.space != state->space)
        return error_set(error, CAROM_STALE_PLAN, (struct place){"contacts", "nz", CAROM_NO_ROW},
                         "they changed between 2D and 3D; call carom_plan again");
    if (geometry_of(&given->contacts) != state->geometry)
        return error_set(error, CAROM_STALE_PLAN, (struct place){"contacts", "rax", CAROM_NO_ROW},
                         "they changed between radii and arms; call carom_plan again");
    return CAROM_OK;
}

/* An experiment that the caller did not name gives way where it cannot serve. */
static bool kernel_would_change(const carom_solver *solver, const struct contact_table *contacts)
{
    const struct kernel *planned = solver->state.variant.kernel,
                        *named = solver->selector.kernel_variable;
    if (solver->selector.wanted.kernel)
        return false;
    if (planned->experiment)
        return !kernel_serves(planned, demand_of(solver, contacts));
    return named && named->inexact && named != planned &&
           kernel_serves(named, demand_of(solver, contacts));
}

/* Whether a new plan would load the set for the same loops. */
static carom_status check_loops(const struct call *call)
{
    const struct transfer *given = &call->transfer;
    struct error *error = &call->solver->error;
    if (given->contacts.kinds != given->state->given_kinds)
        return error_set(error, CAROM_STALE_PLAN,
                         (struct place){"bodies", "inv_inertia_xx", CAROM_NO_ROW},
                         "they had %s when planned; call carom_plan again",
                         given->contacts.model != given->state->model ? "other kinds of contact"
                         : has_tensors(&given->bodies)                ? "no tensors"
                                                                      : "tensors");
    if (kernel_would_change(call->solver, &given->contacts))
        return error_set(error, CAROM_STALE_PLAN, NOWHERE,
                         "the kernel was chosen for another method; call carom_plan again");
    return CAROM_OK;
}

carom_status call_check_results(const struct call *call, const carom_outcome *outcome)
{
    const struct transfer *given = &call->transfer;
    struct error *error = &call->solver->error;
    const carom_status status = outcome_check(outcome, error);
    return status == CAROM_OK
               ? outputs_check(&given->bodies, &given->bodies, &given->contacts, error)
               : status;
}

static const struct method *method_for(const carom_solver *solver, const struct model *model)
{
    return model->has_substeps ? &method_soft_step : solver->method;
}

carom_status reserve_model(carom_solver *solver, const struct model *model)
{
    struct state *state = &solver->state;
    const carom_status status = check_kernel(
        solver, state->variant.kernel, (struct demand){model, state->precision, state->plan.kinds});
    if (status != CAROM_OK)
        return status;
    if (state_reserve(state, model, &solver->selector.topology))
        return reserve_history(solver);
    solver->stale = "memory ran out";
    return out_of_memory(solver, &state->pool);
}

carom_status reserve_history(carom_solver *solver)
{
    struct state *state = &solver->state;
    const struct method *method = method_for(solver, state->model);
    pool_begin(&state->history);
    if (!method->reserve || method->reserve(state, &solver->options))
        return CAROM_OK;
    solver->stale = "memory ran out";
    return out_of_memory(solver, &state->history);
}

static void ready(struct call *call)
{
    carom_solver *solver = call->solver;
    solver->state.network.bounce_below = solver->bounce_below;
    call->outcome = blank_outcome(solver, solver->state.variant);
    call->method = method_for(solver, solver->state.model);
    call->outcome.method = call->method->name;
}

/* The rows that change rank may call for a new plan, and so may new ids, which decide the copies.
 */
static carom_status renew_on_ranks(struct call *call)
{
    struct domain *domain = &call->solver->domain;
    struct transfer *given = &call->transfer;
    struct error *error = &call->solver->error;
    float_mode mode;
    float_mode_enter(&mode);
    carom_status status =
        migration_send(&domain->migration, &domain->ranks, &given->bodies, &given->contacts, error);
    float_mode_leave(&mode);
    if (status == CAROM_OK)
        status = call_renew_plan(call);
    float_mode_enter(&mode);
    if (status == CAROM_OK)
        status = compare_copies(&domain->sharing, &domain->ranks, &given->bodies,
                                given->bodies.given, &domain->copies, error);
    float_mode_leave(&mode);
    return status;
}

static carom_status begin(struct call *call, carom_solver *solver, bool steps, double dt,
                          const carom_bodies *bodies, const carom_contacts *contacts)
{
    carom_status status = enter(solver, PHASE_IDLE);
    if (status == CAROM_OK)
        status = open_tables(call, solver, steps, dt, bodies, contacts);
    if (status == CAROM_OK && solver->state.is_persistent)
        status = error_set(&solver->error, CAROM_STALE_PLAN, NOWHERE,
                           "carom_advance has taken the plan's place; call carom_plan");
    if (status == CAROM_OK && solver->stale)
        status = error_set(&solver->error, CAROM_STALE_PLAN, NOWHERE, "%s; call carom_plan",
                           solver->stale);
    if (status == CAROM_OK && is_local_model(solver->state.model->index))
        status = error_set(&solver->error, CAROM_STALE_PLAN, NOWHERE,
                           "the plan is for a local problem; call carom_plan");
    if (status == CAROM_OK)
        status = call_check_plan(call);
    if (status == CAROM_OK)
        status = check_loops(call);
    if (status == CAROM_OK)
        status = solver->state.ranks ? renew_on_ranks(call) : call_renew_plan(call);
    if (status == CAROM_OK && solver->state.model != call->transfer.contacts.model)
        status = reserve_model(solver, call->transfer.contacts.model);
    if (status == CAROM_OK)
        ready(call);
    return status;
}

carom_status call_begin(struct call *call, carom_solver *solver, const carom_bodies *bodies,
                        const carom_contacts *contacts)
{
    return begin(call, solver, false, 0, bodies, contacts);
}

carom_status check_time_step(carom_solver *solver, double dt)
{
    const double least = 1e-20, most = 1e20;
    if (isgreaterequal(dt, least) && islessequal(dt, most))
        return CAROM_OK;
    return error_set(&solver->error, CAROM_BAD_ARGUMENT, NOWHERE,
                     "dt is %.10g; it must be from %g to %g", dt, least, most);
}

void call_ready_step(struct call *call, double dt)
{
    carom_solver *solver = call->solver;
    ready(call);
    float_mode mode;
    float_mode_enter(&mode);
    struct substep *substep = &solver->state.network.substep;
    *substep = substep_of(&solver->step_options, dt);
    substep->length = real_rounded(solver->precision, substep->length); /* as joints are told it */
    float_mode_leave(&mode);
    call->outcome.sweeps = solver->step_options.substeps;
}

carom_status call_begin_step(struct call *call, carom_solver *solver, const carom_bodies *bodies,
                             const carom_contacts *contacts, double dt)
{
    carom_status status = begin(call, solver, true, dt, bodies, contacts);
    if (status == CAROM_OK)
        status = check_time_step(solver, dt);
    if (status == CAROM_OK)
        call_ready_step(call, dt);
    return status;
}

struct leader {
    struct call *call;
    call_work *work;
};

static void lead(struct dispatcher *dispatcher, void *context)
{
    const struct leader *leader = context;
    struct call *call = leader->call;
    const struct ranks *ranks = call->solver->state.ranks;
    if (leader->work(call, dispatcher))
        return;
    if (ranks && (ranks->lacks_memory || (ranks->has_stopped && !ranks->has_failed)))
        ranks_stopped(&call->solver->error);
    else
        state_explain(&call->transfer, &call->solver->error);
}

carom_status call_run(struct call *call, call_work *work)
{
    return run_planned_team(call->solver, lead, &(struct leader){call, work});
}

static bool measure_scale(struct call *call, struct dispatcher *dispatcher)
{
    struct transfer *transfer = &call->transfer;
    if (!state_prepare(transfer->state, dispatcher))
        return false;
    call->outcome.residual_scale = state_fastest_approach(transfer->state, dispatcher);
    if (!call_needs_no_impulse(call) || !has_warm_start(&transfer->contacts))
        return true;
    drop_warm_start(&transfer->contacts);
    return state_load(transfer, dispatcher);
}

bool call_load(struct call *call, struct dispatcher *dispatcher)
{
    struct state *state = call->transfer.state;
    const bool has_scale = !state->model->has_substeps && needs_scale(&call->solver->options);
    if (!state_load(&call->transfer, dispatcher) || (has_scale && !measure_scale(call, dispatcher)))
        return false;
    if (call->method->begin)
        call->method->begin(state, dispatcher);
    if (call->solver->measures_energy)
        call->outcome.energy_before = state_energy_before(&call->transfer, dispatcher);
    return true;
}

bool call_load_and_warm_start(struct call *call, struct dispatcher *dispatcher)
{
    return call_load(call, dispatcher) && state_run(call->transfer.state, dispatcher, NULL, 0) &&
           state_load_for_bounce(&call->transfer, dispatcher);
}

bool call_method(struct call *call, struct dispatcher *dispatcher)
{
    struct method_options options = call->solver->options;
    options.sweeps = call_needs_no_impulse(call) ? 0 : options.sweeps;
    const struct iteration iteration = call_iteration(call, dispatcher, &options);
    return call->method->run(&iteration) &&
           migration_trace_growth(&call->solver->domain.migration, call->transfer.state->ranks,
                                  &call->outcome);
}

bool call_store(struct call *call, struct dispatcher *dispatcher)
{
    const struct state *state = call->transfer.state;
    if (!state_store(&call->transfer, dispatcher))
        return false;
    migration_return(&call->solver->domain.migration, state->ranks);
    if (call->solver->measures_energy)
        call->outcome.energy_after = state_energy(state, state->network.state);
    return true;
}

carom_status call_finish(struct call *call, carom_status status, carom_outcome *outcome)
{
    if (status != CAROM_OK)
        return status;
    const struct plan *plan = &call->solver->state.plan;
    const struct boundary *whole =
        call->solver->state.ranks ? &call->solver->domain.boundary : NULL;
    call->outcome.colours = whole ? colours_in_use(whole->colour_size) : plan->colours;
    call->outcome.overflow = (whole ? whole->colour_size : plan->colour_size)[OVERFLOW_COLOUR];
    call->outcome.manifolds = whole ? whole->manifolds : plan->manifolds;
    deliver_outcome(call->solver, outcome, &call->outcome);
    return CAROM_OK;
}
