/* carom_solve: load, run the method and store, on one team. */
#include "call.h"
#include "ranks.h"

struct solve {
    struct call call;
    unsigned stages;
};

static bool run_stages(struct call *call, struct dispatcher *dispatcher)
{
    struct state *state = &call->solver->state;
    const unsigned stages = ((struct solve *)call)->stages;
    return (!(stages & STAGE_LOAD) || call_load(call, dispatcher)) &&
           (stages & STAGE_SWEEP ? call_method(call, dispatcher)
                                 : state_run(state, dispatcher, NULL, 0)) &&
           (!(stages & STAGE_STORE) || call_store(call, dispatcher));
}

carom_status solver_run_stages(carom_solver *solver, const carom_bodies *bodies,
                               const carom_contacts *contacts, unsigned stages,
                               carom_outcome *outcome)
{
    struct solve solve;
    solve.stages = stages;
    carom_status status = call_begin(&solve.call, solver, bodies, contacts);
    if (status == CAROM_OK)
        status = call_check_results(&solve.call, outcome);
    if (status == CAROM_OK)
        status = call_run(&solve.call, run_stages);
    return call_finish(&solve.call, leave_call(solver, status), outcome);
}

carom_status carom_solve(carom_solver *solver, const carom_bodies *bodies,
                         const carom_contacts *contacts, carom_outcome *outcome)
{
    return solver_run_stages(solver, bodies, contacts, STAGE_ALL, outcome);
}
