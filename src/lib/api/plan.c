/* carom_plan: reads the caller's graph, runs the planner, and makes the kernel's memory. */
#include "call.h"

#include "lib/machine/float_mode.h"
#include "lib/persist/layout.h"
#include "lib/plan/buffers.h"
#include "lib/state/graph.h"
#include "ranks.h"

#include <inttypes.h>

struct planning {
    carom_solver *solver;
    struct body_table bodies;
    struct contact_table contacts;
    struct demand demand;
};

static bool arrange_contacts(carom_solver *solver)
{
    struct plan *plan = &solver->state.plan;
    struct variant *variant = &solver->state.variant;
    if (!plan_number(plan, choose_locality(&solver->selector, plan)))
        return false;
    variant->schedule = choose_schedule(&solver->selector, plan);
    if (!variant->schedule->arrange(plan, (size_t)variant->threads, (size_t)variant->tile))
        return false;
    variant->kernel = choose_final_kernel(&solver->selector, plan);
    return true;
}

static bool make_boundary(carom_solver *solver)
{
    struct state *state = &solver->state;
    struct boundary *boundary = &solver->domain.boundary;
    if (!boundary_make(boundary, &state->plan, state->ranks, state->sharing))
        return false;
    state->other_ranks_rows = boundary->rows - state->plan.rows;
    return true;
}

static carom_status refuse_clash(const struct plan *plan, struct error *error)
{
    const struct clash clash = plan->clash;
    return error_set(error, CAROM_BAD_VALUE, (struct place){"contacts", "colour", clash.row},
                     "colour is %" PRIu64 ", which row %zu also has on the moving body %zu",
                     plan->given_colour[clash.row], clash.earlier_row, clash.body);
}

static carom_status make_plan(const struct planning *planning, struct dispatcher *dispatcher)
{
    carom_solver *solver = planning->solver;
    const struct contact_table *contacts = &planning->contacts;
    struct state *state = &solver->state;
    struct plan *plan = &state->plan;
    if (!plan_begin(plan, dispatcher, state->variant.kernel->lanes, planning->bodies.count,
                    contacts->count, first_kind(contacts->kinds)))
        return out_of_memory(solver, &plan->pool);
    carom_status status = read_graph(plan, &planning->bodies, contacts, &solver->error);
    if (status != CAROM_OK)
        return status;
    if (state->ranks && state->sharing->moving.row_count > 0)
        plan->exchanged = &state->sharing->moving;
    if (!colour_graph(plan, solver->planned_ordering, &planning->bodies, contacts,
                      planning->demand.kinds) ||
        (state->ranks && !make_boundary(solver)))
        return plan->clash.exists ? refuse_clash(plan, &solver->error)
                                  : out_of_memory(solver, &plan->pool);
    if (state->ranks)
        status = domain_check_contacts(&solver->domain, plan, contacts, &solver->error);
    if (status != CAROM_OK)
        return status;
    if (!arrange_contacts(solver))
        return out_of_memory(solver, &plan->pool);
    /* This room does not shrink with the share. But a solver that plans again will plan often. */
    if (state->ranks && state->pool.allocations == 0)
        pool_give_back(&plan->pool, BUFFER_SORTING);

    const unsigned long allocations = state->pool.allocations;
    status = reserve_model(solver, contacts->model);
    if (status == CAROM_OK && state->pool.allocations > allocations &&
        dispatcher_parts(dispatcher) > 1)
        state_touch_memory(state, dispatcher);
    return status;
}

static void lead(struct dispatcher *dispatcher, void *planning)
{
    make_plan(planning, dispatcher);
}

static carom_status check_colours(carom_solver *solver, const struct ordering *ordering,
                                  const struct contact_table *contacts)
{
    return ordering->follows == FOLLOWS_COLOURS && contacts->count > 0
               ? indices_check(contacts->colour, "contacts", "colour", &solver->error)
               : CAROM_OK;
}

static carom_status plan_domain(struct planning *planning)
{
    carom_solver *solver = planning->solver;
    float_mode mode;
    float_mode_enter(&mode);
    const carom_status status =
        domain_plan(&solver->domain, &planning->bodies, &planning->contacts, &solver->error);
    float_mode_leave(&mode);
    return status;
}

static carom_status choose_and_plan(struct planning *planning, bool steps)
{
    carom_solver *solver = planning->solver;
    struct contact_table *contacts = &planning->contacts;
    struct state *state = &solver->state;
    contacts->model = model_for(contacts->space, steps);
    state->given_kinds = contacts->kinds = kinds_for(contacts->model, contacts);
    if (!contacts->kinds)
        return refuse_model(contacts->model, solver->precision, &solver->error);
    solver->planned_ordering = solver_ordering(solver, steps);
    carom_status status = check_colours(solver, solver->planned_ordering, contacts);
    contacts->world = solver->world;
    if (status == CAROM_OK && state->ranks)
        status = plan_domain(planning);
    if (status != CAROM_OK)
        return status;
    planning->demand = demand_of(solver, contacts);
    state->space = contacts->space;
    state->geometry = geometry_of(contacts);
    state->world = solver->world;
    state->precision = solver->precision;
    float_mode mode;
    float_mode_enter(&mode);
    state->variant = choose_for_network(
        &solver->selector,
        (struct request){steps ? WORK_STEP : WORK_NETWORK, contacts->count, planning->demand,
                         looks_shuffled(contacts, planning->bodies.count),
                         steps ? 2 * solver->step_options.substeps : solver->options.sweeps});
    float_mode_leave(&mode);
    struct team_request team = team_for(solver, &state->variant);
    team.threads = solver->selector.latest_choice.is_alone ? 1 : team.threads;
    solver->latest_team = run_team(solver, team, lead, planning);
    status = solver->error.public.status;
    return ranks_agree(state->ranks, status == CAROM_OK) || status != CAROM_OK
               ? status
               : ranks_stopped(&solver->error);
}

struct review {
    struct transfer *transfer;
    bool holds;
};

static void review_keys(struct dispatcher *dispatcher, void *context)
{
    struct review *review = context;
    struct transfer *given = review->transfer;
    review->holds = keys_hold(&given->state->plan, dispatcher, &given->bodies, &given->contacts);
}

carom_status call_renew_plan(struct call *call)
{
    carom_solver *solver = call->solver;
    struct transfer *given = &call->transfer;
    const struct plan *plan = &solver->state.plan;
    const bool steps = given->contacts.model->has_substeps;
    const struct ordering *ordering = solver_ordering(solver, steps);
    /* Rows may join in a step, and not in a solve. */
    struct review review = {given, ordering == solver->planned_ordering &&
                                       ordering_joins(ordering, given->contacts.model) ==
                                           ordering_joins(ordering, solver->state.model)};
    if (review.holds && plan->hashes && (plan->listed || plan->ids || given->bodies.id->data))
        run_team(solver, team_for(solver, &solver->state.variant), review_keys, &review);
    if (!on_any_rank(solver->state.ranks, !review.holds))
        return check_colours(solver, ordering, &given->contacts);
    /* A kernel that cannot serve this call leaves the plan for those that it can. */
    const struct kernel *named = solver->selector.wanted.kernel;
    if (named && check_kernel(solver, named, demand_of(solver, &given->contacts)) != CAROM_OK)
        return solver->error.public.status;
    struct planning planning = {solver,
                                given->bodies,
                                given->contacts.splice ? solver->domain.migration.given
                                                       : given->contacts,
                                {0}};
    const carom_status status = choose_and_plan(&planning, steps);
    given->contacts = planning.contacts;
    return note_plan(solver, status);
}

carom_status carom_plan(carom_solver *solver, const carom_bodies *bodies,
                        const carom_contacts *contacts)
{
    carom_status status = enter(solver, PHASE_IDLE);
    if (status != CAROM_OK)
        return status;
    layout_leave(&solver->persistent, &solver->state, false);
    solver->state.is_persistent = false;
    struct planning planning;
    planning.solver = solver;
    status = network_tables_open(&planning.bodies, &planning.contacts, bodies, contacts,
                                 solver->precision, &solver->error);
    if (status == CAROM_OK)
        status = join_call(solver, COLLECTIVE_PLAN, 0, &planning.bodies, &planning.contacts);
    if (status == CAROM_OK)
        status =
            choose_and_plan(&planning, (planning.contacts.given & COLUMN(CONTACT_SEPARATION)) ||
                                           (planning.bodies.wanted & MOVE_OUTPUTS));
    return note_plan(solver, leave_call(solver, status));
}
