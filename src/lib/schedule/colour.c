/* Colour by colour. All parts share each colour, and a barrier follows it. */
#include "schedule.h"

static bool arrange(struct plan *plan, size_t threads, size_t tile_contacts)
{
    (void)threads;
    (void)tile_contacts;
    return plan_arrange_by_colour(plan);
}

static void visit_share(const struct schedule_context *context, struct part *part,
                        const struct visitor *visitor, int pass, struct batch batch)
{
    if (batch.owner || is_thin(batch)) {
        if (part->share.index == (batch.owner ? batch.owner - 1 : 0) % part->share.size)
            visitor->visit(visitor, part, pass, batch);
        return;
    }
    const struct batch share = share_of_batch(batch, &part->share, context->lanes);
    if (share.begin < share.end)
        visitor->visit(visitor, part, pass, share);
}

static bool run(const struct schedule_context *context, struct part *part,
                const struct visitor *visitor)
{
    const struct plan *plan = context->plan;
    const size_t steps = plan->batch_count + 1; /* for each pass */
    if (part->share.size == 1) { /* a small set's many colours would feel the tests below */
        for (int pass = 0; pass < visitor->passes; pass++)
            for (size_t k = 0; k < plan->batch_count; k++)
                visitor->visit(visitor, part, pass, plan->batches[k]);
        return true;
    }
    for (int pass = (int)(part->step / steps); pass < visitor->passes; pass++) {
        for (size_t k = part->step % steps; k < plan->batch_count; k++, part->step++) {
            struct batch batch = plan->batches[k];
            struct batch previous = plan->batches[(k > 0 ? k : plan->batch_count) - 1];
            if (part->step > 0 && !batch.needs_no_barrier &&
                !(is_thin(batch) && is_thin(previous)) && !part_passes_barrier(part))
                return false;
            visit_share(context, part, visitor, pass, batch);
        }
        part->step = ((size_t)pass + 1) * steps;
    }
    return true;
}

static void visit_own(const struct schedule_context *context, struct part *part,
                      const struct visitor *visitor)
{
    for (size_t k = 0; k < context->plan->batch_count; k++)
        visit_share(context, part, visitor, 0, context->plan->batches[k]);
}

const struct schedule schedule_colour = {"colour", NULL, arrange, run, visit_own, false, NULL};
