/* carom_solve: load, run the method and store, on one team. */
#include "solver.h"

struct solve {
    carom_solver *solver;
    struct transfer transfer;
    unsigned stages;
    carom_outcome outcome;
};

static bool run_stages(struct solve *solve, struct dispatcher *dispatcher)
{
    carom_solver *solver = solve->solver;
    struct state *state = &solver->state;
    const unsigned stages = solve->stages;
    return (!(stages & STAGE_LOAD) || state_load(&solve->transfer, dispatcher)) &&
           (stages & STAGE_SWEEP
                ? solver->method(state, dispatcher, &solver->options, &solve->outcome)
                : state_run(state, dispatcher, NULL, 0)) &&
           (!(stages & STAGE_STORE) || state_store(&solve->transfer, dispatcher));
}

static void lead(struct dispatcher *dispatcher, void *context)
{
    struct solve *solve = context;
    const struct state *state = &solve->solver->state;
    if (!run_stages(solve, dispatcher)) {
        state_explain(&solve->transfer, &solve->solver->error);
    } else if (solve->solver->measures_energy) {
        solve->outcome.energy_before = state_energy(state, state->network.initial);
        solve->outcome.energy_after = state_energy(state, state->network.state);
    }
}

static carom_status check_plan(carom_solver *solver, const struct transfer *given)
{
    const struct plan *plan = &solver->state.plan;
    if (solver->stale)
        return error_set(&solver->error, CAROM_STALE_PLAN, NOWHERE, "%s; call carom_plan",
                         solver->stale);
    if (given->bodies.count != plan->bodies || given->contacts.count != plan->contacts) {
        bool of_bodies = given->bodies.count != plan->bodies;
        return error_set(&solver->error, CAROM_STALE_PLAN,
                         (struct place){of_bodies ? "bodies" : "contacts", "count", CAROM_NO_ROW},
                         "count is %zu, but was %zu when planned; call carom_plan again",
                         of_bodies ? given->bodies.count : given->contacts.count,
                         of_bodies ? plan->bodies : plan->contacts);
    }
    if (given->contacts.form != solver->state.form)
        return error_set(&solver->error, CAROM_STALE_PLAN,
                         (struct place){"contacts", "rax", CAROM_NO_ROW},
                         "they changed between radii and arms; call carom_plan again");
    return CAROM_OK;
}

carom_status solver_run_stages(carom_solver *solver, const carom_bodies *bodies,
                               const carom_contacts *contacts, unsigned stages,
                               carom_outcome *outcome)
{
    if (!solver)
        return CAROM_BAD_ARGUMENT;
    struct state *state = &solver->state;
    struct solve solve;
    struct transfer *given = &solve.transfer;
    error_clear(&solver->error);
    carom_status status =
        network_tables_open(&given->bodies, &given->contacts, bodies, contacts, &solver->error);
    if (status == CAROM_OK)
        status = outcome_check(outcome, &solver->error);
    if (status == CAROM_OK)
        status = check_plan(solver, given);
    if (status == CAROM_OK)
        status = outputs_check(&given->bodies, &given->bodies, &given->contacts, &solver->error);
    if (status != CAROM_OK)
        return status;

    given->state = state;
    solve.solver = solver;
    solve.stages = stages;
    solve.outcome = blank_outcome(solver, state->variant);
    solve.outcome.colours = state->plan.colours;
    solve.outcome.overflow = state->plan.colour_size[OVERFLOW_COLOUR];
    state->network.bounce_below = solver->bounce_below;
    solver->latest_team = dispatcher_run(team_for(solver, &state->variant), lead, &solve);
    if (solver->error.public.status == CAROM_OK)
        deliver_outcome(solver, outcome, &solve.outcome);
    return solver->error.public.status;
}

carom_status carom_solve(carom_solver *solver, const carom_bodies *bodies,
                         const carom_contacts *contacts, carom_outcome *outcome)
{
    return solver_run_stages(solver, bodies, contacts, STAGE_ALL, outcome);
}
