/* An open solve: the caller runs the passes, and reaches bodies between them. */
#include "call.h"

#include "lib/machine/float_mode.h"
#include "lib/state/chosen.h"
#include "lib/state/diagnose.h"

#include <limits.h>

static bool load_and_warm_start(struct call *call, struct dispatcher *dispatcher)
{
    struct state *state = call->transfer.state;
    return call_load_and_warm_start(call, dispatcher) &&
           (!state->model->has_substeps ||
            soft_step_run(state, dispatcher, call->outcome.sweeps, 0, 1));
}

static carom_status begin(struct call *call, carom_status status)
{
    if (status == CAROM_OK)
        status = call_run(call, load_and_warm_start);
    if (status == CAROM_OK) {
        call->solver->phase = PHASE_OPEN;
        call->solver->open = (struct open_solve){call->outcome, 0};
    }
    return status;
}

carom_status carom_begin(carom_solver *solver, const carom_bodies *bodies,
                         const carom_contacts *contacts)
{
    struct call call;
    carom_status status = enter_alone(solver, "an open solve");
    if (status == CAROM_OK)
        status = call_begin(&call, solver, bodies, contacts);
    call.method = &method_gauss_seidel;
    call.outcome.method = call.method->name;
    return begin(&call, status);
}

carom_status carom_begin_step(carom_solver *solver, const carom_bodies *bodies,
                              const carom_contacts *contacts, double dt)
{
    struct call call;
    const carom_status status = enter_alone(solver, "an open solve");
    return status == CAROM_OK ? begin(&call, call_begin_step(&call, solver, bodies, contacts, dt))
                              : status;
}

static bool may_repeat(carom_pass pass)
{
    return pass == CAROM_PASS_SWEEP || pass == CAROM_PASS_PUSH || pass == CAROM_PASS_RELAX;
}

/* The latest pass, or the one after it. */
static carom_pass open_pass(const carom_solver *solver, int ahead)
{
    return solver->state.model->has_substeps
               ? pass_at(solver->open.place + ahead, solver->open.outcome.sweeps)
               : CAROM_PASS_SWEEP;
}

static carom_status refuse_order(carom_solver *solver)
{
    const carom_pass latest = open_pass(solver, 0);
    if (latest == CAROM_PASS_SWEEP)
        return error_set(&solver->error, CAROM_OUT_OF_ORDER, NOWHERE,
                         "a solve has only sweeps; for a step, call carom_begin_step");
    if (latest == CAROM_PASS_BOUNCE)
        return error_set(&solver->error, CAROM_OUT_OF_ORDER, NOWHERE,
                         "the step is over; call carom_end");
    return error_set(&solver->error, CAROM_OUT_OF_ORDER, NOWHERE,
                     "in sub-step %d of %d, the %s pass must follow the %s pass",
                     solver->open.place / PASSES_PER_SUBSTEP + 1, solver->open.outcome.sweeps,
                     pass_name(open_pass(solver, 1)), pass_name(latest));
}

struct repeated_pass {
    struct state *state;
    struct pass pass;
    int times;
};

static void repeat_pass(struct dispatcher *dispatcher, void *context)
{
    const struct repeated_pass *repeated = context;
    struct state *state = repeated->state;
    struct pass passes[MOST_PASSES];
    for (int left = repeated->times, count; left > 0; left -= count) {
        const bool first_relaxation =
            repeated->pass.contacts == UPDATE_RELAX && !state->network.substep.relaxed;
        count = first_relaxation ? 1 : left < MOST_PASSES ? left : MOST_PASSES;
        for (int k = 0; k < count; k++)
            passes[k] = repeated->pass;
        state_run(state, dispatcher, passes, count);
        state->network.substep.relaxed = repeated->pass.contacts == UPDATE_RELAX;
    }
}

static void bounce(struct dispatcher *dispatcher, void *state)
{
    state_bounce(state, dispatcher);
}

carom_status carom_run_pass(carom_solver *solver, carom_pass pass, int times)
{
    const carom_status status = enter(solver, PHASE_OPEN);
    if (status != CAROM_OK)
        return status;
    struct open_solve *open = &solver->open;
    if ((unsigned)pass > CAROM_PASS_BOUNCE)
        return error_set(&solver->error, CAROM_BAD_ARGUMENT, NOWHERE, "%d is not a carom_pass",
                         pass);
    const carom_pass latest = open_pass(solver, 0);
    const bool repeats = pass == latest && may_repeat(pass);
    if (!repeats && (latest == CAROM_PASS_BOUNCE || pass != open_pass(solver, 1)))
        return refuse_order(solver);
    const int most = may_repeat(pass) ? CAROM_MAX_SWEEPS : 1;
    if (times < 1 || times > most)
        return error_set(&solver->error, CAROM_BAD_ARGUMENT, NOWHERE,
                         "times is %d; for the %s pass it must be from 1 to %d", times,
                         pass_name(pass), most);

    const struct team_request team = team_for(solver, &solver->state.variant);
    solver->latest_team = pass == CAROM_PASS_BOUNCE
                              ? run_team(solver, team, bounce, &solver->state)
                              : run_team(solver, team, repeat_pass,
                                         &(struct repeated_pass){
                                             &solver->state, pass_of(&solver->state, pass), times});
    open->place += !repeats;
    if (pass == CAROM_PASS_SWEEP)
        open->outcome.sweeps =
            open->outcome.sweeps > INT_MAX - times ? INT_MAX : open->outcome.sweeps + times;
    return CAROM_OK;
}

static carom_status reach_bodies(carom_solver *solver, const carom_chosen_bodies *bodies,
                                 bool writes)
{
    carom_status status = enter(solver, PHASE_OPEN);
    if (status != CAROM_OK)
        return status;
    float_mode mode;
    float_mode_enter(&mode);
    status = chosen_check(&solver->state, bodies, &solver->error);
    if (status == CAROM_OK && writes)
        status = chosen_write(&solver->state, bodies, &solver->error);
    else if (status == CAROM_OK)
        chosen_read(&solver->state, bodies);
    float_mode_leave(&mode);
    return status;
}

carom_status carom_read_bodies(carom_solver *solver, const carom_chosen_bodies *bodies)
{
    return reach_bodies(solver, bodies, false);
}

carom_status carom_write_bodies(carom_solver *solver, const carom_chosen_bodies *bodies)
{
    return reach_bodies(solver, bodies, true);
}

static bool change_biases(struct call *call, struct dispatcher *dispatcher)
{
    const struct contact_table *contacts = &call->transfer.contacts;
    if (!state_change_biases(&call->transfer, dispatcher))
        for (size_t row = 0; row < contacts->count; row++)
            if (diagnose_contact(contacts, row, &call->solver->error) != CAROM_OK)
                break;
    return true;
}

carom_status carom_change_biases(carom_solver *solver, const carom_contacts *contacts)
{
    carom_status status = enter(solver, PHASE_OPEN);
    if (status != CAROM_OK)
        return status;
    if (solver->state.model->has_substeps)
        return error_set(&solver->error, CAROM_OUT_OF_ORDER, NOWHERE,
                         "a step is open, and has no biases");
    struct call call = {solver,
                        .transfer = {&solver->state, .bodies.count = solver->state.plan.bodies}};
    status =
        contact_table_open(&call.transfer.contacts, contacts, solver->precision, &solver->error);
    if (status == CAROM_OK)
        status = call_check_plan(&call);
    return status == CAROM_OK ? call_run(&call, change_biases) : status;
}

static bool measure_and_store(struct call *call, struct dispatcher *dispatcher)
{
    const struct iteration iteration = call_iteration(call, dispatcher, &call->solver->options);
    if (iteration.state->model->has_substeps)
        soft_step_end(iteration.state, dispatcher);
    else if (!measure_residual(&iteration))
        return false;
    return call_store(call, dispatcher);
}

carom_status carom_end(carom_solver *solver, const carom_bodies *bodies,
                       const carom_contacts *contacts, carom_outcome *outcome)
{
    struct call call;
    carom_status status = enter(solver, PHASE_OPEN);
    if (status != CAROM_OK)
        return status;
    const bool steps = solver->state.model->has_substeps;
    if (steps && solver->open.place + 1 < bounce_place(solver->open.outcome.sweeps))
        return refuse_order(solver);
    status = call_open(&call, solver, steps, bodies, contacts);
    if (status == CAROM_OK)
        status = call_check_plan(&call);
    if (status == CAROM_OK)
        status = call_check_results(&call, outcome);
    if (status != CAROM_OK)
        return status;
    solver->phase = PHASE_IDLE;
    call.outcome = solver->open.outcome;
    return call_finish(&call, call_run(&call, measure_and_store), outcome);
}

carom_status carom_cancel(carom_solver *solver)
{
    if (solver && solver->phase == PHASE_OPEN)
        solver->phase = PHASE_IDLE;
    return enter(solver, PHASE_IDLE);
}
