/* Hands a list of passes to the schedule, and each batch that comes back to the kernel. */
#include "state.h"

struct run {
    const struct state *state;
    const struct contact_loops *loops;
    const struct pass *passes;
    bool prepares; /* in pass 0 */
    struct visitor visitor;
};

/* Prepares the batch, and updates its slots up to `last`. False if a constant overflows. */
__attribute__((noinline)) static bool prepare_and_update(const struct run *run, slot_loop *update,
                                                         struct batch batch, size_t last)
{
    const struct network *network = &run->state->network;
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

static inline bool run_batch(const struct run *run, int pass, slot_loop *update, struct batch batch,
                             size_t last)
{
    if (pass == 0 && run->prepares)
        return prepare_and_update(run, update, batch, last);
    if (update)
        update(&run->state->network, batch.begin, last);
    return true;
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

static void visit_bodies(const struct visitor *self, int pass, struct range bodies)
{
    const struct run *run = self->context;
    const enum body_update update = run->passes[pass].bodies;
    if (update != BODIES_UNCHANGED)
        model_loops(run->state)
            ->update_bodies[update](&run->state->network, bodies.begin, bodies.end);
}

static bool run_bodies_part(struct part *part, void *context)
{
    const struct run *run = context;
    const struct plan *plan = &run->state->plan;
    visit_bodies(
        &run->visitor, 0,
        team_share(&part->share, plan_first_wall_copy(plan) + plan->wall_copy_count, CACHE_LINE));
    return true;
}

static bool run_schedule(struct run *run, struct dispatcher *dispatcher, int count)
{
    for (size_t tile = 0; tile < run->state->plan.tiles; tile++)
        atomic_init(&run->state->schedule_context.passes_done[tile], 0);
    run->visitor.passes = count;
    const bool good = dispatch_job(dispatcher, run_part, run) == 0;
    run->passes += count;
    run->prepares = false;
    return good;
}

/* A pass opens with its work on the bodies and then the overflow, which is for one thread. Where
 * the schedule cannot take those in its stride, it gets the passes between them. */
static bool run_in_pieces(struct run *run, struct dispatcher *dispatcher, int count)
{
    const struct batch overflow = run->state->plan.overflow;
    const struct pass *const end = run->passes + count;
    bool good = true;
    while (run->passes < end) {
        const struct pass first = *run->passes;
        if (first.bodies != BODIES_UNCHANGED)
            dispatch_job(dispatcher, run_bodies_part, run);
        if (first.contacts == UPDATE_NONE && !run->prepares) {
            run->passes++;
            continue;
        }
        int length = 1;
        if (overflow.end > 0)
            good &=
                run_batch(run, 0, run->loops->serially[first.contacts], overflow, overflow.padding);
        else
            while (run->passes + length < end && run->passes[length].bodies == BODIES_UNCHANGED)
                length++;
        good &= run_schedule(run, dispatcher, length);
    }
    return good;
}

bool state_run(struct state *state, struct dispatcher *dispatcher, const struct pass *passes,
               int count)
{
    struct run run = {state,
                      contact_loops(state),
                      passes,
                      !state->prepared,
                      {.visit = visit_batch, .context = &run}};
    struct pass after_warm_start[MOST_PASSES + 1];
    if (run.prepares && (state->network.warm || count == 0)) {
        after_warm_start[0] =
            (struct pass){.contacts = state->network.warm ? UPDATE_WARM_START : UPDATE_NONE};
        for (int k = 0; k < count; k++)
            after_warm_start[k + 1] = passes[k];
        run.passes = after_warm_start;
        count++;
    }
    state->prepared = true;
    if (count == 0)
        return true;
    if (state->plan.overflow.end > 0 || !state->variant.schedule->visits_bodies)
        return run_in_pieces(&run, dispatcher, count);
    run.visitor.visit_bodies = state->network.moves ? visit_bodies : NULL;
    return run_schedule(&run, dispatcher, count);
}
