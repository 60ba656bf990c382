/* Hands a list of passes to the schedule, and each batch that comes back to the kernel. */
#include "state.h"

struct run {
    const struct state *state;
    const struct contact_loops *loops;
    const struct pass *passes;
    bool prepares; /* in pass 0 */
    struct visitor visitor;
};

/* Updates the slots up to `last`. False if a constant overflows. */
static bool run_batch(const struct run *run, int pass, slot_loop *update, struct batch batch,
                      size_t last)
{
    const struct network *network = &run->state->network;
    if (pass > 0 || !run->prepares) {
        if (update)
            update(network, batch.begin, last);
        return true;
    }
    /* Constants are used while they are still in the first cache. */
    const size_t step = 256;
    bool good = true;
    run->loops->clear(network, batch.padding, batch.end);
    for (size_t begin = batch.begin; begin < batch.end; begin += step) {
        size_t end = begin + step < batch.end ? begin + step : batch.end;
        good &= run->loops->prepare(network, begin, end);
        if (update)
            update(network, begin, end < last ? end : last);
    }
    return good;
}

static void visit_batch(const struct visitor *self, struct part *part, int pass, struct batch batch)
{
    const struct run *run = self->context;
    if (!run_batch(run, pass, run->loops->in_blocks[run->passes[pass].contacts], batch, batch.end))
        part->result = 1;
}

static bool run_part(struct part *part, void *context)
{
    const struct run *run = context;
    return run->state->variant.schedule->run(&run->state->schedule_context, part, &run->visitor);
}

static bool run_schedule(struct run *run, struct dispatcher *dispatcher, int count)
{
    for (size_t tile = 0; tile < run->state->plan.tiles; tile++)
        atomic_init(&run->state->schedule_context.passes_done[tile], 0);
    run->visitor = (struct visitor){count, visit_batch, run};
    return dispatch_job(dispatcher, run_part, run) == 0;
}

/* Each pass opens with the overflow, on one thread, so passes cannot overlap. */
static bool run_with_overflow(struct run *run, struct dispatcher *dispatcher, int count)
{
    const struct batch overflow = run->state->plan.overflow;
    bool good = true;
    for (int k = 0; k < count; k++, run->passes++) {
        good &= run_batch(run, 0, run->loops->serially[run->passes->contacts], overflow,
                          overflow.padding);
        good &= run_schedule(run, dispatcher, 1);
        run->prepares = false;
    }
    return good;
}

bool state_run(struct state *state, struct dispatcher *dispatcher, const struct pass *passes,
               int count)
{
    struct run run = {state, contact_loops(state), passes, !state->prepared, {0}};
    struct pass after_warm_start[MOST_PASSES + 1];
    if (run.prepares && (state->network.warm || count == 0)) {
        after_warm_start[0] = (struct pass){state->network.warm ? UPDATE_WARM_START : UPDATE_NONE};
        for (int k = 0; k < count; k++)
            after_warm_start[k + 1] = passes[k];
        run.passes = after_warm_start;
        count++;
    }
    state->prepared = true;
    if (count == 0)
        return true;
    return state->plan.overflow.end > 0 ? run_with_overflow(&run, dispatcher, count)
                                        : run_schedule(&run, dispatcher, count);
}
