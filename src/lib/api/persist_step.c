/* carom_advance: brings the layout up to date, and takes carom_step's own path from there. */
#include "persist.h"

#include "lib/machine/float_mode.h"
#include "lib/persist/bodies.h"
#include "lib/persist/colours.h"
#include "lib/persist/columns.h"
#include "lib/persist/layout.h"
#include "lib/persist/rows.h"

#include <stdlib.h>

static void lay_out(struct dispatcher *dispatcher, void *context)
{
    carom_solver *solver = context;
    struct persistent *self = &solver->persistent;
    struct state *state = &solver->state;
    layout_begin(self, state, dispatcher);
    if (!plan_number(&state->plan, choose_locality(&solver->selector, &state->plan))) {
        out_of_memory(solver, &state->plan.pool);
        return;
    }
    state->variant.schedule = choose_schedule(&solver->selector, &state->plan);
    const struct pool *refused = layout_arrange(self, state);
    if (refused)
        out_of_memory(solver, refused);
    else if (reserve_model(solver, model_for(self->space, true)) == CAROM_OK)
        layout_fill(self, state);
}

static carom_status make_layout(carom_solver *solver)
{
    struct persistent *self = &solver->persistent;
    struct state *state = &solver->state;
    state->space = self->space;
    state->precision = self->precision;
    state->world = CAROM_NO_WORLD;
    state->is_persistent = true;
    solver->planned_ordering = &ordering_given;
    state->variant = choose_for_persistent(
        &solver->selector,
        (struct request){WORK_STEP,
                         self->coloured + self->faces,
                         {model_for(self->space, true), self->precision, 1u << self->kinds[1]},
                         false,
                         2 * solver->step_options.substeps},
        self->bodies.rows);
    run_team(solver, team_for(solver, &state->variant), lay_out, solver);
    solver->stale = self->layout.is_made ? NULL : "the latest carom_advance failed";
    return solver->error.public.status;
}

static carom_status enter_step(carom_solver *solver, double dt)
{
    carom_status status = enter_persistent(solver);
    if (status == CAROM_OK && solver->precision != solver->persistent.precision)
        status = error_set(&solver->error, CAROM_OUT_OF_ORDER, NOWHERE,
                           "what persists is in %s precision; set that again, or call carom_reset",
                           precision_name(solver->persistent.precision));
    return status == CAROM_OK ? check_time_step(solver, dt) : status;
}

static carom_status open_step(struct call *call, carom_solver *solver, double dt,
                              carom_bodies *bodies, carom_contacts *no_rows)
{
    static const double any = 0;
    struct persistent *self = &solver->persistent;
    struct state *state = &solver->state;
    colours_update(self, state);
    if ((solver->stale || layout_is_due(self, state)) && make_layout(solver) != CAROM_OK)
        return solver->error.public.status;
    layout_list_batches(self, state);
    *bodies = bodies_for_step(self, state->plan.bodies, dt);
    *no_rows = (carom_contacts){
        .size = sizeof *no_rows,
        .rolling_resistance = {self->uses & USES_ROLLING ? &any : NULL, 0, CAROM_DOUBLE},
        .restitution = {self->uses & USES_RESTITUTION ? &any : NULL, 0, CAROM_DOUBLE}};
    *contact_input(no_rows, self->space->surface[0]) =
        (carom_column){self->uses & USES_SURFACE ? &any : NULL, 0, CAROM_DOUBLE};
    const carom_status status = call_open(call, solver, true, bodies, no_rows);
    if (status != CAROM_OK)
        return status;
    call_ready_step(call, dt);
    state->network.warm_scale = warm_scale(self, state->network.substep.length);
    return CAROM_OK;
}

carom_status carom_advance(carom_solver *solver, double dt, const carom_joints *joints,
                           carom_outcome *outcome)
{
    carom_status status = enter_step(solver, dt);
    if (status == CAROM_OK)
        status = outcome_check(outcome, &solver->error);
    if (status != CAROM_OK)
        return status;
    struct persistent *self = &solver->persistent;
    struct call call;
    carom_bodies bodies;
    carom_contacts no_rows;
    float_mode mode;
    float_mode_enter(&mode);
    status = open_step(&call, solver, dt, &bodies, &no_rows);
    float_mode_leave(&mode);
    if (status != CAROM_OK)
        return status;
    solver->state.prepared = false;
    status = call_step(&call, joints, outcome);
    if (status == CAROM_OK) {
        bodies_take_results(self);
        self->substep = solver->state.network.substep.length;
    } else if (solver->state.prepared) {
        layout_leave(self, &solver->state, true);
    }
    return status;
}

carom_status carom_capture_advance(carom_solver *solver, double dt, const char *folder)
{
    carom_status status = enter_step(solver, dt);
    if (status != CAROM_OK)
        return status;
    struct persistent *self = &solver->persistent;
    float_mode mode;
    float_mode_enter(&mode);
    colours_update(self, &solver->state);
    const carom_bodies bodies = bodies_for_step(self, self->bodies.rows, dt);
    carom_contacts contacts;
    void *rows = manifolds_as_rows(
        self, &solver->state,
        real_rounded(self->precision, substep_of(&solver->step_options, dt).length), &contacts);
    float_mode_leave(&mode);
    status = rows ? capture_step_as(solver, &ordering_given, &bodies, &contacts, dt, folder)
                  : error_set(&solver->error, CAROM_NO_MEMORY, NOWHERE, "out of memory");
    free(rows);
    return status;
}
