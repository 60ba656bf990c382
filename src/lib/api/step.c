/* carom_step: the whole step on one team, or in pieces with the caller's joints between them. */
#include "call.h"

#include "lib/machine/float_mode.h"
#include "lib/state/chosen.h"

static bool run_whole_step(struct call *call, struct dispatcher *dispatcher)
{
    return call_load(call, dispatcher) && call_method(call, dispatcher) &&
           call_store(call, dispatcher);
}

struct jointed_step {
    struct call call;
    const carom_joints *joints;
    double substep;
    int begin, end; /* the places of the passes up to the joints' next turn */
};

static bool run_piece(struct call *call, struct dispatcher *dispatcher)
{
    const struct jointed_step *step = (struct jointed_step *)call;
    const int substeps = call->outcome.sweeps;
    return soft_step_run(call->transfer.state, dispatcher, substeps, step->begin, step->end) &&
           (step->end <= bounce_place(substeps) || call_store(call, dispatcher));
}

static const char *callback_name(const carom_solver *solver)
{
    return solver->state.space == &space_3d ? "solve_3d" : "solve";
}

static carom_status call_back(struct jointed_step *step, carom_pass pass)
{
    carom_solver *solver = step->call.solver;
    const carom_joints *joints = step->joints;
    solver->phase = PHASE_IN_CALLBACK;
    const int result =
        solver->state.space == &space_3d
            ? joints->solve_3d(joints->context, pass, step->substep, joints->bodies->states_3d)
            : joints->solve(joints->context, pass, step->substep, joints->bodies->states);
    solver->phase = PHASE_IDLE;
    if (result == 0)
        return CAROM_OK;
    return error_set(&solver->error, CAROM_CALLBACK_FAILED,
                     (struct place){"joints", callback_name(solver), CAROM_NO_ROW},
                     "%s returned %d in the %s pass", callback_name(solver), result,
                     pass_name(pass));
}

/* The joints' warm start and push have no pass of ours between them. */
static carom_status solve_joints(struct jointed_step *step, carom_pass pass)
{
    carom_solver *solver = step->call.solver;
    const carom_chosen_bodies *chosen = step->joints->bodies;
    float_mode mode;
    float_mode_enter(&mode);
    chosen_read(&solver->state, chosen);
    float_mode_leave(&mode);
    carom_status status =
        pass == CAROM_PASS_PUSH ? call_back(step, CAROM_PASS_WARM_START) : CAROM_OK;
    if (status == CAROM_OK)
        status = call_back(step, pass);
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
    carom_status status = call_run(&step->call, call_load_and_warm_start);
    /* The joints come before every second pass: each push, and each relaxation. */
    for (step->begin = 1; step->begin < bounce_place(substeps) && status == CAROM_OK;
         step->begin = step->end) {
        step->end = step->begin + 2;
        status = solve_joints(step, pass_at(step->begin, substeps));
        if (status == CAROM_OK)
            status = call_run(&step->call, run_piece);
    }
    return status;
}

static carom_status check_joints(carom_solver *solver, const carom_joints *joints)
{
    struct error *error = &solver->error;
    const carom_status status =
        struct_check(joints, SIZE_THROUGH(carom_joints, context), sizeof *joints, "joints", error);
    if (status != CAROM_OK)
        return status;
    if (solver->state.space == &space_3d ? joints->size < sizeof *joints || !joints->solve_3d
                                         : !joints->solve)
        return error_set(error, CAROM_BAD_ARGUMENT,
                         (struct place){"joints", callback_name(solver), CAROM_NO_ROW},
                         "%s is missing", callback_name(solver));
    return chosen_check(&solver->state, joints->bodies, error);
}

carom_status call_step(struct call *call, const carom_joints *joints, carom_outcome *outcome)
{
    const carom_status status = joints ? check_joints(call->solver, joints) : CAROM_OK;
    if (status != CAROM_OK)
        return status;
    if (!joints || joints->bodies->count == 0)
        return call_finish(call, call_run(call, run_whole_step), outcome);
    struct jointed_step step = {*call, joints, call->solver->state.network.substep.length, 0, 0};
    return call_finish(&step.call, run_with_joints(&step), outcome);
}

carom_status carom_step(carom_solver *solver, const carom_bodies *bodies,
                        const carom_contacts *contacts, double dt, const carom_joints *joints,
                        carom_outcome *outcome)
{
    struct call call;
    carom_status status = call_begin_step(&call, solver, bodies, contacts, dt);
    if (status == CAROM_OK)
        status = call_check_results(&call, outcome);
    return status == CAROM_OK ? call_step(&call, joints, outcome) : status;
}
