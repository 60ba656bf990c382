/* Colour by colour. All threads share each colour, and a barrier follows it. */
#include "schedule.h"

static bool order(struct plan *plan, size_t threads, size_t tile_contacts)
{
    (void)threads;
    (void)tile_contacts;
    return plan_order_by_colour(plan);
}

/* A thin colour takes one thread less time than a barrier takes all. */
static bool is_thin(struct batch batch)
{
    return batch.end - batch.begin < 512;
}

static void visit_share(const struct schedule_context *context, const struct member *self,
                        struct visitor visitor, int pass, struct batch batch)
{
    if (is_thin(batch)) {
        if (self->index == 0)
            visitor.visit(visitor.context, pass, batch, false);
        return;
    }
    struct range share = team_share(self, batch.end - batch.begin, context->lanes);
    uint32_t begin = batch.begin + (uint32_t)share.begin, end = batch.begin + (uint32_t)share.end;
    if (begin < end)
        visitor.visit(visitor.context, pass,
                      (struct batch){begin, end < batch.padding ? end : batch.padding, end}, false);
}

static void run(const struct schedule_context *context, struct member *self, struct visitor visitor,
                int first, int last)
{
    const struct plan *plan = context->plan;
    for (int pass = first; pass < last; pass++) {
        run_overflow(plan, self, visitor, pass);
        for (size_t k = 0; k < plan->batch_count; k++) {
            struct batch batch = plan->batches[k];
            struct batch previous = plan->batches[(k > 0 ? k : plan->batch_count) - 1];
            if (!is_thin(batch) || !is_thin(previous))
                team_barrier(self);
            visit_share(context, self, visitor, pass, batch);
        }
    }
}

static void visit_own(const struct schedule_context *context, const struct member *self,
                      struct visitor visitor)
{
    for (size_t k = 0; k < context->plan->batch_count; k++)
        visit_share(context, self, visitor, 0, context->plan->batches[k]);
}

const struct schedule schedule_colour = {"colour", NULL, order, run, visit_own, false};
