/* A schedule decides who runs which batch, and when. It knows nothing of the law: to it, a warm
 * start and a sweep are alike passes over the batches. */
#ifndef CAROM_LIB_SCHEDULE_SCHEDULE_H
#define CAROM_LIB_SCHEDULE_SCHEDULE_H

#include "lib/plan/plan.h"
#include "lib/threads/team.h"

/* What a thread does to a batch, or to a run of its blocks. Each thread has its own context. */
struct visitor {
    void (*visit)(void *context, int pass, struct batch batch, bool overflow);
    void *context;
};

/* What the members of a team share while they run. */
struct schedule_context {
    const struct plan *plan;
    size_t lanes;
    /* About how many fit in a core's own cache, and in that with its share of the last. */
    size_t near_contacts, far_contacts;
    atomic_uint *passes_done; /* by each tile; zero before pass 0 */
};

struct schedule {
    const char *name;
    /* False if it should leave this coloured and numbered graph to `colour`. May be null. */
    bool (*suits)(const struct plan *plan, size_t threads);
    /* Calls one of the planner's orders. A tile of 0 is the schedule's to choose. */
    bool (*order)(struct plan *plan, size_t threads, size_t tile_contacts);
    /* All members call this. It runs passes `first` to before `last`, so that each body meets its
     * contacts in order. The caller puts a barrier after it. */
    void (*run)(const struct schedule_context *context, struct member *self, struct visitor visitor,
                int first, int last);
    /* Visits, in no order, the batches that this member would run, without the overflow. */
    void (*visit_own)(const struct schedule_context *context, const struct member *self,
                      struct visitor visitor);
    bool takes_tile; /* it sweeps tiles of neighbours, so bodies are renumbered for it */
};

/* The two that the defaults choose between. */
extern const struct schedule schedule_colour, schedule_tiled;

/* Every schedule, then null. */
extern const struct schedule *const schedule_table[];

/* A pass opens with the overflow, on one thread, while the rest wait. */
static inline void run_overflow(const struct plan *plan, struct member *self,
                                struct visitor visitor, int pass)
{
    if (plan->overflow.end == 0)
        return;
    team_barrier(self);
    if (self->index == 0)
        visitor.visit(visitor.context, pass, plan->overflow, true);
    team_barrier(self);
}

#endif
