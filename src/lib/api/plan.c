/* carom_plan: reads the caller's graph, runs the planner, and makes the kernel's memory. */
#include "call.h"

#include "lib/machine/float_mode.h"
#include "lib/state/graph.h"

static bool arrange_contacts(carom_solver *solver)
{
    struct plan *plan = &solver->state.plan;
    struct variant *variant = &solver->state.variant;
    if (!solver->ordering->colour(plan) ||
        !plan_number(plan, choose_to_renumber(&solver->selector, plan)))
        return false;
    variant->schedule = choose_schedule(&solver->selector, plan);
    return variant->schedule->arrange(plan, (size_t)variant->threads, (size_t)variant->tile) &&
           plan_lay_out(plan, variant->kernel->lanes);
}

static carom_status make_plan(carom_solver *solver, const struct body_table *bodies,
                              const struct contact_table *contacts)
{
    struct state *state = &solver->state;
    struct plan *plan = &state->plan;
    const bool steps = contacts->in[CONTACT_SEPARATION]->data || bodies->out[OUT_DX]->data;
    const bool joins = solver->ordering->joins_rows && contacts->form == FORM_GENERAL;
    state->variant = choose_for_network(&solver->selector, (struct request){steps ? WORK_STEP : WORK_NETWORK, contacts->count, solver->precision, joins || solver->method->has_momentum});
    state->precision = solver->precision;
    state->world = contacts->world;
    if (!plan_begin(plan, bodies->count, contacts->count))
        return out_of_memory(solver, &plan->pool);
    carom_status status = read_graph(plan, bodies, contacts, &solver->error);
    if (status != CAROM_OK)
        return status;
    if ((joins && !find_manifolds(plan, contacts)) || !arrange_contacts(solver))
        return out_of_memory(solver, &plan->pool);

    unsigned long allocations = state->pool.allocations;
    state->form = plan_manifolds(plan) > 0 ? FORM_MANIFOLD : contacts->form;
    status = reserve_model(solver, steps ? MODEL_SOFT_2D : MODEL_RIGID_2D);
    if (status != CAROM_OK)
        return status;
    if (state->pool.allocations > allocations && state->variant.threads > 1)
        dispatcher_run(team_for(solver, &state->variant), state_touch_memory, state);
    plan_place(plan);
    return CAROM_OK;
}

carom_status carom_plan(carom_solver *solver, const carom_bodies *bodies,
                        const carom_contacts *contacts)
{
    carom_status status = enter(solver, PHASE_IDLE);
    if (status != CAROM_OK)
        return status;
    struct body_table body_table;
    struct contact_table contact_table;
    status = network_tables_open(&body_table, &contact_table, bodies, contacts, solver->precision, &solver->error);
    if (status == CAROM_OK) {
        contact_table.world = solver->world;
        float_mode mode;
        float_mode_enter(&mode);
        status = make_plan(solver, &body_table, &contact_table);
        float_mode_leave(&mode);
    }
    solver->stale = status == CAROM_OK ? NULL : "the latest plan failed";
    return status;
}
