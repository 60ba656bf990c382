/* A schedule decides which part of a team runs which batch, and when. It knows nothing of the law
 * or the method: to it, a warm start and a sweep are alike passes over the batches. */
#ifndef CAROM_LIB_SCHEDULE_SCHEDULE_H
#define CAROM_LIB_SCHEDULE_SCHEDULE_H

#include "lib/plan/plan.h"
#include "lib/threads/dispatch.h"
#include "names.h"

/* The passes to run, numbered from 0, and what each does to a batch or a run of its blocks. */
struct visitor {
    int passes;
    void (*visit)(const struct visitor *self, struct part *part, int pass, struct batch batch);
    /* What a pass does first to a range of the bodies and wall copies. Null if there is no such
     * work. */
    void (*visit_bodies)(const struct visitor *self, int pass, struct range bodies);
    /* What pass 0 needs done to a tile's rows, before anything else. Null unless tiles follow rows.
     */
    void (*visit_rows)(const struct visitor *self, struct part *part, struct range rows);
    void *context;
};

/* What the parts share while they run. */
struct schedule_context {
    const struct plan *plan;
    size_t lanes;
    /* About how many fit in a core's own cache, and in that with its share of the last. */
    size_t near_contacts, far_contacts;
    atomic_uint *counters; /* for the schedule's own use; zero before pass 0 */
};

/* One for each tile, and a cache line of them for each part. */
static inline size_t schedule_counters(const struct plan *plan)
{
    return plan->tiles + (plan->parts + 1) * (CACHE_LINE / sizeof(atomic_uint));
}

struct schedule {
    const char *name;
    /* False if it should leave this coloured and numbered graph to `colour`. May be null. */
    bool (*suits)(const struct plan *plan, size_t threads);
    /* Calls one of the planner's arrangements. A tile of 0 is the schedule's to choose. */
    bool (*arrange)(struct plan *plan, size_t threads, size_t tile_contacts);
    /* Runs a part's share of the passes, so that each body meets its contacts in order. Where it
     * would have to wait, it notes its place in the part's `step` and returns false. The overflow
     * is not its concern. */
    bool (*run)(const struct schedule_context *context, struct part *part,
                const struct visitor *visitor);
    /* Visits, in no order, the batches that this part would run. */
    void (*visit_own)(const struct schedule_context *context, struct part *part,
                      const struct visitor *visitor);
    bool takes_tile; /* it sweeps tiles of neighbours, so bodies are renumbered for it */
    /* It calls visit_bodies on each body, once every contact has left that body in the pass before,
     * and visit_rows. Without this, passes are split into runs that need no such call. */
    bool visits_bodies;
};

#endif
