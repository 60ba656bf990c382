/* carom_step: the whole step on one team, or in pieces with the caller's joints between them. */
#include "call.h"

#include "lib/machine/float_mode.h"
#include "lib/state/chosen.h"
#include "lib/state/joints.h"
#include "ranks.h"

#include <string.h>

static bool run_whole_step(struct call *call, struct dispatcher *dispatcher)
{
    return call_load(call, dispatcher) && call_method(call, dispatcher) &&
           call_store(call, dispatcher);
}

struct jointed_step {
    struct call call;
    carom_joints joints; /* with null for the members that the caller's struct lacks */
    int begin, end;      /* the places of the passes up to the joints' next turn */
};

static bool run_piece(struct call *call, struct dispatcher *dispatcher)
{
    const struct jointed_step *step = (struct jointed_step *)call;
    struct state *state = call->transfer.state;
    struct error *error = &call->solver->error;
    const int substeps = call->outcome.sweeps;
    if (step->begin == 0 && !call_load_and_warm_start(call, dispatcher))
        return false;
    const bool is_last = step->end > bounce_place(substeps);
    if (step->begin > 0 && step->joints.solve_in_place && !joints_accept(state, dispatcher, error))
        return error->public.status != CAROM_OK; /* or else it is still to be explained */
    state->network.before_joints =
        step->joints.solve_in_place && !is_last ? state->before_joints : NULL;
    return soft_step_run(state, dispatcher, substeps, step->begin, step->end) &&
           (!is_last || call_store(call, dispatcher));
}

static const char *callback_name(const struct jointed_step *step)
{
    return step->joints.solve_in_place                   ? "solve_in_place"
           : step->call.solver->state.space == &space_3d ? "solve_3d"
                                                         : "solve";
}

static carom_status call_back(struct jointed_step *step, carom_pass pass)
{
    carom_solver *solver = step->call.solver;
    const carom_joints *joints = &step->joints;
    const double h = solver->state.network.substep.length;
    const carom_body_arrays arrays = joints_view(&solver->state);
    solver->phase = PHASE_IN_CALLBACK;
    const int result = joints->solve_in_place
                           ? joints->solve_in_place(joints->context, pass, h, &arrays)
                       : solver->state.space == &space_3d
                           ? joints->solve_3d(joints->context, pass, h, joints->bodies->states_3d)
                           : joints->solve(joints->context, pass, h, joints->bodies->states);
    solver->phase = PHASE_IDLE;
    if (result == 0)
        return CAROM_OK;
    return error_set(&solver->error, CAROM_CALLBACK_FAILED,
                     (struct place){"joints", callback_name(step), CAROM_NO_ROW},
                     "%s returned %d in the %s pass", callback_name(step), result, pass_name(pass));
}

/* The joints' warm start and push have no pass of ours between them. */
static carom_status take_turn(struct jointed_step *step, carom_pass pass)
{
    const carom_status status =
        pass == CAROM_PASS_PUSH ? call_back(step, CAROM_PASS_WARM_START) : CAROM_OK;
    return status == CAROM_OK ? call_back(step, pass) : status;
}

static carom_status take_turn_on_copies(struct jointed_step *step, carom_pass pass)
{
    carom_solver *solver = step->call.solver;
    const carom_chosen_bodies *chosen = step->joints.bodies;
    float_mode mode;
    float_mode_enter(&mode);
    chosen_read(&solver->state, chosen);
    float_mode_leave(&mode);
    carom_status status = take_turn(step, pass);
    float_mode_enter(&mode);
    if (status == CAROM_OK) /* the rows are the caller's, and may have changed */
        status = chosen_check(&solver->state, chosen, &solver->error);
    if (status == CAROM_OK)
        status = chosen_write(&solver->state, chosen, &solver->error);
    float_mode_leave(&mode);
    return status;
}

static carom_status run_with_joints(struct jointed_step *step)
{
    const int substeps = step->call.outcome.sweeps;
    step->end = 1;
    carom_status status = call_run(&step->call, run_piece);
    /* The joints come before every second pass: each push, and each relaxation. */
    while (status == CAROM_OK && step->end < bounce_place(substeps)) {
        step->begin = step->end;
        step->end += 2;
        const carom_pass pass = pass_at(step->begin, substeps);
        status =
            step->joints.solve_in_place ? take_turn(step, pass) : take_turn_on_copies(step, pass);
        if (status == CAROM_OK)
            status = call_run(&step->call, run_piece);
    }
    step->call.solver->state.network.before_joints = NULL;
    return status;
}

static carom_status take_joints(struct jointed_step *step, const carom_joints *given)
{
    carom_solver *solver = step->call.solver;
    carom_joints *joints = &step->joints;
    const carom_status status = struct_check(given, SIZE_THROUGH(carom_joints, context),
                                             sizeof *given, "joints", &solver->error);
    if (status != CAROM_OK)
        return status;
    memcpy(joints, given, given->size < sizeof *given ? given->size : sizeof *given);
    if (joints->solve_in_place)
        return CAROM_OK;
    if (solver->state.space == &space_3d ? !joints->solve_3d : !joints->solve)
        return error_set(&solver->error, CAROM_BAD_ARGUMENT,
                         (struct place){"joints", callback_name(step), CAROM_NO_ROW},
                         "%s is missing", callback_name(step));
    return chosen_check(&solver->state, joints->bodies, &solver->error);
}

carom_status call_step(struct call *call, const carom_joints *joints, carom_outcome *outcome)
{
    if (joints) {
        struct jointed_step step = {.call = *call};
        const carom_status status = take_joints(&step, joints);
        if (status != CAROM_OK)
            return status;
        if (step.joints.solve_in_place || joints->bodies->count > 0)
            return call_finish(&step.call, run_with_joints(&step), outcome);
    }
    return call_finish(call, call_run(call, run_whole_step), outcome);
}

carom_status carom_step(carom_solver *solver, const carom_bodies *bodies,
                        const carom_contacts *contacts, double dt, const carom_joints *joints,
                        carom_outcome *outcome)
{
    struct call call;
    carom_status status = call_begin_step(&call, solver, bodies, contacts, dt);
    if (status == CAROM_OK)
        status = call_check_results(&call, outcome);
    if (status == CAROM_OK && joints)
        status = check_alone(solver, "joints");
    return leave_call(solver, status == CAROM_OK ? call_step(&call, joints, outcome) : status);
}
