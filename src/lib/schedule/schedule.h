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
    /* Opens a pass: it does that work outside the plan's interior, and runs the overflow. Only the
     * leader's thread may call it. Null if there is no overflow. */
    void (*visit_overflow)(const struct visitor *self, struct part *part, int pass);
    void *context;
};

/* A member's share of a batch, in whole blocks. It may be empty. */
static inline struct batch share_of_batch(struct batch batch, const struct member *member,
                                          size_t lanes)
{
    const struct range share = team_share(member, batch.end - batch.begin, lanes);
    const struct span slots = {batch.begin + (uint32_t)share.begin,
                               batch.begin + (uint32_t)share.end};
    return (struct batch){slots.begin, nearest_in(batch.padding, slots), slots.end,
                          .kind = batch.kind};
}

/* A thin batch takes one thread less time than a barrier takes all. */
static inline bool is_thin(struct batch batch)
{
    return !batch.owner && batch.end - batch.begin < 512;
}

/* What the parts share while they run. */
struct schedule_context {
    const struct plan *plan;
    size_t lanes;
    /* About how many fit in a core's own cache, and in that with its share of the last. */
    size_t near_contacts, far_contacts;
    atomic_uint *counters; /* for the schedule's own use; zero before pass 0 */
};

/* One for each tile, and a cache line of them for each part and for the overflow. */
static inline size_t schedule_counters(const struct plan *plan)
{
    return plan->tiles + (plan->parts + 2) * (CACHE_LINE / sizeof(atomic_uint));
}

struct schedule {
    const char *name;
    /* False if it should leave this coloured and numbered graph to `colour`. May be null. */
    bool (*suits)(const struct plan *plan, size_t threads);
    /* Calls one of the planner's arrangements. A tile of 0 is the schedule's to choose. */
    bool (*arrange)(struct plan *plan, size_t threads, size_t tile_contacts);
    /* Runs a part's share of the passes, so that each body meets its contacts in order. Where it
     * would have to wait, it notes its place in the part's `step` and returns false. */
    bool (*run)(const struct schedule_context *context, struct part *part,
                const struct visitor *visitor);
    /* Visits, in no order, the batches that this part would run. */
    void (*visit_own)(const struct schedule_context *context, struct part *part,
                      const struct visitor *visitor);
    bool takes_tile; /* it sweeps tiles of neighbours, so bodies are renumbered for it */
    /* How many passes it would overlap. A schedule that has this makes all of a visitor's calls,
     * and visits a body once every contact has left it in the pass before. Any other only visits
     * batches, and gets runs of passes that need no more. */
    size_t (*depth)(const struct schedule_context *context);
};

static inline bool takes_whole_passes(const struct schedule *schedule, const struct plan *plan)
{
    return schedule->depth && plan->interior.is_large;
}

#endif
