/* carom_plan: reads the caller's graph, runs the planner, and makes the kernel's memory. */
#include "lib/columns/diagnose.h"
#include "solver.h"

#include "lib/machine/float_mode.h"

static carom_status out_of_memory(carom_solver *solver, const struct pool *pool)
{
    return error_set(&solver->error, CAROM_NO_MEMORY, NOWHERE,
                     "out of memory: %zu bytes for %s, with %zu bodies and %zu contacts",
                     pool->refused_bytes, pool->refused, solver->state.plan.bodies,
                     solver->state.plan.contacts);
}

static bool copy_indices(const uint32_t *a, const uint32_t *b, uint32_t *restrict to_a,
                         uint32_t *restrict to_b, size_t count, uint32_t bodies)
{
    uint32_t bad = 0;
    for (size_t k = 0; k < count; k++) {
        bad |= (uint32_t)(a[k] >= bodies) | (uint32_t)(b[k] >= bodies) | (uint32_t)(a[k] == b[k]);
        to_a[k] = a[k];
        to_b[k] = b[k];
    }
    return bad == 0;
}

static carom_status read_graph(carom_solver *solver, const struct body_table *bodies,
                               const struct contact_table *contacts)
{
    struct plan *plan = &solver->state.plan;
    const struct range all_bodies = {0, bodies->count}, all_contacts = {0, contacts->count};
    EACH_CHUNK (chunk, all_bodies, 1) {
        chunk_buffer m, i;
        flag_fixed(column_read_masses(bodies->in[BODY_INV_MASS], chunk, m),
                   column_read_masses(bodies->in[BODY_INV_INERTIA], chunk, i), chunk.count,
                   plan->fixed + chunk.first);
    }
    carom_status status = CAROM_OK;
    EACH_CHUNK (chunk, all_contacts, 1) {
        uint32_t a[CHUNK_ROWS], b[CHUNK_ROWS];
        if (copy_indices(column_read_indices(contacts->a, chunk.first, chunk.count, a),
                         column_read_indices(contacts->b, chunk.first, chunk.count, b),
                         plan->a + chunk.first, plan->b + chunk.first, chunk.count,
                         (uint32_t)bodies->count))
            continue;
        for (size_t k = 0; k < chunk.count && status == CAROM_OK; k++)
            status = diagnose_indices(contacts, chunk.first + k, bodies->count, &solver->error);
        break;
    }
    return status;
}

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
    state->variant = choose_for_network(&solver->selector, contacts->count);
    state->model = MODEL_RIGID_2D;
    state->form = contacts->form;
    if (!plan_begin(plan, bodies->count, contacts->count))
        return out_of_memory(solver, &plan->pool);
    carom_status status = read_graph(solver, bodies, contacts);
    if (status != CAROM_OK)
        return status;
    if (!arrange_contacts(solver))
        return out_of_memory(solver, &plan->pool);

    unsigned long allocations = state->pool.allocations;
    if (!state_reserve(state, &solver->selector.topology))
        return out_of_memory(solver, &state->pool);
    if (state->pool.allocations > allocations && state->variant.threads > 1)
        dispatcher_run(team_for(solver, &state->variant), state_touch_memory, state);
    plan_place(plan);
    return CAROM_OK;
}

carom_status carom_plan(carom_solver *solver, const carom_bodies *bodies,
                        const carom_contacts *contacts)
{
    if (!solver)
        return CAROM_BAD_ARGUMENT;
    struct body_table body_table;
    struct contact_table contact_table;
    error_clear(&solver->error);
    carom_status status =
        network_tables_open(&body_table, &contact_table, bodies, contacts, &solver->error);
    if (status == CAROM_OK) {
        float_mode mode;
        float_mode_enter(&mode);
        status = make_plan(solver, &body_table, &contact_table);
        float_mode_leave(&mode);
    }
    solver->stale = status == CAROM_OK ? NULL : "the latest plan failed";
    return status;
}
