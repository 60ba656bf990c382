#include "ranks.h"

#include "lib/threads/executor.h"

#include <string.h>

/* Ranks that share processors share the default count of threads too. */
static void count_default_threads(carom_solver *solver, const struct transport *transport)
{
    int threads = team_default_threads(&solver->selector.topology);
    if (transport && openmp_threads_asked() == 0)
        threads = transport->allows_threads ? threads / transport->ranks_on_processors : 1;
    solver->openmp_threads = threads > 1 ? threads : 1;
    if (solver->executor == &openmp_executor)
        solver->selector.default_threads = solver->openmp_threads;
}

carom_status carom_private_set_transport(carom_solver *solver, struct transport *transport,
                                         const char *version)
{
    carom_status status = enter(solver, PHASE_IDLE);
    if (status == CAROM_OK && strcmp(version, carom_version()) != 0)
        status = error_set(&solver->error, CAROM_UNAVAILABLE, NOWHERE,
                           "libcarom-mpi is of version %.32s, but libcarom of %s", version,
                           carom_version());
    struct ranks ranks = {.transport = NULL};
    const bool is_open = !transport || ranks_open(&ranks, transport);
    const carom_status worst =
        is_open ? (carom_status)most_of_ranks(transport ? &ranks : NULL, status) : CAROM_NO_MEMORY;
    if (worst != CAROM_OK) {
        ranks_close(&ranks);
        if (worst != status)
            carom_private_refuse(solver, worst,
                                 is_open
                                     ? "another rank's solver is null, busy or of another version"
                                     : "out of memory on some rank");
        return worst;
    }
    if (!solver->stale && (transport || solver->state.ranks))
        solver->stale = "the communicator changed after the plan";
    leave_ranks(solver);
    solver->domain.ranks = ranks;
    solver->state.ranks = transport ? &solver->domain.ranks : NULL;
    solver->state.sharing = transport ? &solver->domain.sharing : NULL;
    count_default_threads(solver, transport);
    return CAROM_OK;
}

carom_status carom_private_refuse(carom_solver *solver, carom_status status, const char *cause)
{
    return admits(solver) ? error_set(&solver->error, status, NOWHERE, "%s", cause)
                          : carom_last_error(solver)->status;
}

carom_status join_call(carom_solver *solver, enum collective call, double dt,
                       struct body_table *bodies, struct contact_table *contacts)
{
    if (!solver->state.ranks)
        return CAROM_OK;
    if (solver_ordering(solver, false) != &ordering_hashed)
        return error_set(&solver->error, CAROM_BAD_ARGUMENT, NOWHERE,
                         "the ordering is %s; ranks take only hashed", solver->ordering->name);
    const struct method_options *solve = &solver->options;
    const struct step_options *step = &solver->step_options;
    const struct option precision = {"the precision", 0, precision_name(solver->precision)},
                        measures = {"measures",
                                    CAROM_MEASURE_RESIDUAL * solve->measures_residual +
                                        CAROM_MEASURE_ENERGY * solver->measures_energy +
                                        CAROM_MEASURE_SCALE * solve->measures_scale,
                                    NULL};
    const struct option options[][MOST_OPTIONS] = {
        [COLLECTIVE_PLAN] = {{"the call", 0, "carom_plan"}, precision},
        [COLLECTIVE_SOLVE] = {{"the call", 0, "carom_solve"},
                              precision,
                              measures,
                              {"the method", 0, solver->method->name},
                              {"sweeps", solve->sweeps, NULL},
                              {"tolerance", solve->tolerance, NULL},
                              {"relative_tolerance", solve->relative_tolerance, NULL},
                              {"check_every", solve->check_every, NULL},
                              {"bounce_below", solver->bounce_below, NULL},
                              {"a time limit", 0, solve->is_due ? "set" : "not set"}},
        [COLLECTIVE_STEP] = {{"the call", 0, "carom_step"},
                             precision,
                             measures,
                             {"dt", dt, NULL},
                             {"substeps", step->substeps, NULL},
                             {"hertz", step->hertz, NULL},
                             {"damping_ratio", step->damping_ratio, NULL},
                             {"push_speed", step->push_speed, NULL},
                             {"bounce_speed", step->bounce_speed, NULL}}};
    return agree_on_call(solver->state.ranks, options[call], bodies, contacts, &solver->error);
}

carom_status leave_call(carom_solver *solver, carom_status status)
{
    if (!solver || solver->phase == PHASE_IN_CALLBACK || !solver->state.ranks)
        return status;
    migration_end_call(&solver->domain.migration, solver->state.ranks, &solver->error.public);
    return agree_on_error(solver->state.ranks, status, &solver->error, &solver->domain.error_names);
}

struct traffic solver_traffic(const carom_solver *solver)
{
    return solver->domain.ranks.traffic;
}
