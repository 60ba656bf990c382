/* A solver, as the public calls share it. The suite uses internal.h instead. */
#ifndef CAROM_LIB_API_SOLVER_H
#define CAROM_LIB_API_SOLVER_H

#include "lib/internal.h"
#include "lib/method/method.h"
#include "lib/plan/ordering.h"
#include "lib/select/selector.h"
#include "lib/state/transfer.h"

struct carom_solver {
    method *method;
    struct method_options options;
    real bounce_below;
    bool measures_energy;
    const struct ordering *ordering;
    const struct executor *executor;

    const char *stale; /* why the state has no usable plan, or null */
    struct state state;

    struct team_report latest_team;
    struct error error;
    struct selector selector;
};

static inline struct team_request team_for(const carom_solver *solver,
                                           const struct variant *variant)
{
    return (struct team_request){variant->threads, variant->placement, &solver->selector.topology,
                                 solver->executor};
}

/* An outcome with nothing measured. */
carom_outcome blank_outcome(const carom_solver *solver, struct variant variant);
/* Adds the latest team, and copies as much as the caller's size holds. `to` may be null. */
void deliver_outcome(const carom_solver *solver, carom_outcome *to, carom_outcome *from);

#endif
