/* What the calls on a planned network share: their checks, and their first and last work. */
#ifndef CAROM_LIB_API_CALL_H
#define CAROM_LIB_API_CALL_H

#include "lib/method/verdict.h"
#include "solver.h"

struct call {
    carom_solver *solver;
    const struct method *method;
    const struct system *system;
    struct transfer transfer;
    carom_outcome outcome;
};

/* Opens the tables, which need not fit the plan. */
carom_status call_open(struct call *call, carom_solver *solver, bool steps,
                       const carom_bodies *bodies, const carom_contacts *contacts);

/* Checks that the tables fit the plan, and that the results can go somewhere. */
carom_status call_check_plan(const struct call *call);
carom_status call_check_results(const struct call *call, const carom_outcome *outcome);

/* Plans again if tables that fit the plan call for another order: that of another default, or one
 * that their values decide. */
carom_status call_renew_plan(struct call *call);

/* Enters, opens and checks the plan, then readies the state for a solve or a step. */
carom_status call_begin(struct call *call, carom_solver *solver, const carom_bodies *bodies,
                        const carom_contacts *contacts);
carom_status call_begin_step(struct call *call, carom_solver *solver, const carom_bodies *bodies,
                             const carom_contacts *contacts, double dt);

/* The last part of that, for a call whose tables are open and fit the plan. */
void call_ready_step(struct call *call, double dt);
/* Takes a step that is ready, and finishes the call. */
carom_status call_step(struct call *call, const carom_joints *joints, carom_outcome *outcome);
carom_status check_time_step(carom_solver *solver, double dt);

/* As carom_capture_step, whatever ordering the solver has. */
carom_status capture_step_as(carom_solver *solver, const struct ordering *ordering,
                             const carom_bodies *bodies, const carom_contacts *contacts, double dt,
                             const char *folder);

/* Makes the state's memory fit a model, unless the kernel lacks it. */
carom_status reserve_model(carom_solver *solver, const struct model *model);

/* Radii are left out unless there are arms, for a table with no rows need have neither. */
static inline column_mask geometry_of(const struct contact_table *contacts)
{
    return contacts->given & ARM_COLUMNS ? contacts->given & (ARM_COLUMNS | ROUND_COLUMNS) : 0;
}

/* Makes room for what the options need of earlier sweeps, so that a solve allocates nothing. */
carom_status reserve_history(carom_solver *solver);

/* Runs work on the plan's team. If that returns false, this finds the reason. */
typedef bool call_work(struct call *call, struct dispatcher *dispatcher);
carom_status call_run(struct call *call, call_work *work);

/* With nothing approaching, a relative tolerance could be met by no other answer. */
static inline bool call_needs_no_impulse(const struct call *call)
{
    return call->solver->options.relative_tolerance > 0 && call->outcome.residual_scale == 0;
}

/* These also measure the energy and the residual's scale, if those were asked for. */
call_work call_load, call_store;
call_work call_method;
/* Reads all that will be needed of the caller's inputs, which may then change. */
call_work call_load_and_warm_start;

static inline struct iteration call_iteration(struct call *call, struct dispatcher *dispatcher,
                                              struct method_options *options)
{
    return (struct iteration){call->transfer.state, dispatcher,      options, &call->outcome,
                              call->system,         &call->transfer, NULL};
}

/* Hands the outcome over, if `status` is CAROM_OK, and returns that. */
carom_status call_finish(struct call *call, carom_status status, carom_outcome *outcome);

#endif
