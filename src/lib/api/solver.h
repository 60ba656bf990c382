/* A solver, as the public calls share it. The suite uses internal.h instead. */
#ifndef CAROM_LIB_API_SOLVER_H
#define CAROM_LIB_API_SOLVER_H

#include "lib/domain/domain.h"
#include "lib/internal.h"
#include "lib/local/local.h"
#include "lib/method/soft_step.h"
#include "lib/persist/persistent.h"
#include "lib/select/selector.h"
#include "lib/state/transfer.h"
#include "lib/threads/callbacks.h"

enum phase { PHASE_IDLE, PHASE_OPEN, PHASE_IN_CALLBACK };

struct open_solve {
    carom_outcome outcome; /* so far */
    int place;             /* of a step's latest pass */
};

struct carom_solver {
    const struct method *method;
    enum precision precision;
    struct method_options options;
    struct step_options step_options;
    int64_t world;
    double bounce_below;
    bool measures_energy;
    const struct ordering *ordering; /* null for the default */
    const struct executor *executor;
    struct callback_executor callers_pool;
    int openmp_threads; /* the default count of them */

    const char *stale; /* why the state has no usable plan, or null */
    const struct ordering *planned_ordering;
    struct state state;
    struct domain domain;
    struct local_plan local;
    struct persistent persistent;
    enum phase phase;
    struct open_solve open;

    struct team_report latest_team;
    struct error error;
    struct selector selector;
};

static inline struct team_request team_for(carom_solver *solver, const struct variant *variant)
{
    struct selector *selector = &solver->selector;
    const bool backs_off = variant->threads > 1 && selector->wanted.threads == 0 &&
                           solver->executor == &openmp_executor;
    return (struct team_request){variant->threads, variant->placement, &selector->topology,
                                 solver->executor, backs_off ? &selector->backoff : NULL};
}

/* Ranks have a step's default for a solve too. */
static inline const struct ordering *solver_ordering(const carom_solver *solver, bool steps)
{
    return ordering_for(solver->ordering, steps || solver->state.ranks);
}

static inline carom_status note_plan(carom_solver *solver, carom_status status)
{
    solver->stale = status == CAROM_OK ? NULL : "the latest plan failed";
    return status;
}

/* Leaves the solver a lone process. */
void leave_ranks(carom_solver *solver);

/* Opens every call, and clears the error. If it is false, carom_last_error says why. */
bool admits(carom_solver *solver);

/* The same, and it refuses a solver that is not in that phase. */
carom_status enter(carom_solver *solver, enum phase phase);
/* These refuse, by that name, what cannot run on ranks. The second enters an idle solver first. */
carom_status check_alone(carom_solver *solver, const char *what);
carom_status enter_alone(carom_solver *solver, const char *what);

/* Runs work on a team, and meanwhile refuses all calls, for the caller's executor may make some. */
struct team_report run_team(carom_solver *solver, struct team_request team, leader_work *work,
                            void *context);

/* The same, on the plan's team. Returns the status of the solver's error. */
carom_status run_planned_team(carom_solver *solver, leader_work *work, void *context);

/* What a kernel must have for a network's contacts, as the options stand. */
struct demand demand_of(const carom_solver *solver, const struct contact_table *contacts);

/* Refuses a kernel that lacks some loops. */
carom_status check_kernel(carom_solver *solver, const struct kernel *kernel, struct demand demand);
carom_status out_of_memory(carom_solver *solver, const struct pool *pool);

/* An outcome with nothing measured. */
carom_outcome blank_outcome(const carom_solver *solver, struct variant variant);
/* Adds the latest team, and copies as much as the caller's size holds. `to` may be null. */
void deliver_outcome(const carom_solver *solver, carom_outcome *to, carom_outcome *from);

#endif
