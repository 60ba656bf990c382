/* Hands a list of passes to the schedule, and each batch that comes back to the kernel. */
#include "state.h"

struct run {
    const struct state *state;
    const struct contact_loops *loops;
    const struct pass *passes;
    bool prepares; /* in pass 0 */
    struct visitor visitor;
};

/* Passes overlap, so one that has momentum needs its own copy of the network. */
static inline void update_range(const struct run *run, int pass, slot_loop *update, size_t begin,
                                size_t end)
{
    if (run->passes[pass].momentum == 0) {
        update(&run->state->network, begin, end);
        return;
    }
    struct network own = run->state->network;
    own.momentum = run->passes[pass].momentum;
    update(&own, begin, end);
}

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
            update_range(run, 0, update, begin, end < last ? end : last);
    }
    return good;
}

static inline bool run_batch(const struct run *run, int pass, slot_loop *update, struct batch batch,
                             size_t last)
{
    if (pass == 0 && run->prepares)
        return prepare_and_update(run, update, batch, last);
    if (update)
        update_range(run, pass, update, batch.begin, last);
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
        update_range(run, pass, model_loops(run->state)->update_bodies[update], bodies.begin,
                     bodies.end);
}

static void visit_rows(const struct visitor *self, struct part *part, struct range rows)
{
    const struct state *state = ((const struct run *)self->context)->state;
    if (!state->load_rows(rows, state->load_context))
        part->result = 1;
}

static bool run_bodies_part(struct part *part, void *context)
{
    const struct run *run = context;
    visit_bodies(&run->visitor, 0, team_share(&part->share, state_bodies(run->state), CACHE_LINE));
    return true;
}

static bool run_schedule(struct run *run, struct dispatcher *dispatcher, int count)
{
    for (size_t k = 0; run->state->plan.tiles > 0 && k < schedule_counters(&run->state->plan); k++)
        atomic_init(&run->state->schedule_context.counters[k], 0);
    run->visitor.passes = count;
    const bool good = dispatch_job(dispatcher, run_part, run) == 0;
    run->passes += count;
    run->prepares = false;
    return good;
}

static bool run_overflow(const struct run *run, enum update update)
{
    const struct plan *plan = &run->state->plan;
    bool good = true;
    for (const struct overflow_batch *each = plan->overflow;
         each < plan->overflow + plan->overflow_batches; each++)
        good &=
            each->is_serial
                ? run_batch(run, 0, run->loops->serially[update], each->batch, each->batch.padding)
                : run_batch(run, 0, run->loops->in_blocks[update], each->batch, each->batch.end);
    return good;
}

/* A pass opens with its work on the bodies and then the overflow, which is for one thread. Where
 * the schedule cannot take those in its stride, it gets the passes between them. */
static bool run_in_pieces(struct run *run, struct dispatcher *dispatcher, int count)
{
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
        if (run->state->plan.overflow_batches > 0)
            good &= run_overflow(run, first.contacts);
        else
            while (run->passes + length < end && run->passes[length].bodies == BODIES_UNCHANGED)
                length++;
        good &= run_schedule(run, dispatcher, length);
    }
    return good;
}

static bool run_passes(struct state *state, struct dispatcher *dispatcher,
                       const struct pass *passes, int count)
{
    struct run run = {state,
                      contact_loops(state),
                      passes,
                      !state->prepared,
                      {.visit = visit_batch, .context = &run}};
    state->prepared = true;
    if (state->plan.overflow_batches > 0 || !state->variant.schedule->visits_bodies)
        return run_in_pieces(&run, dispatcher, count);
    run.visitor.visit_rows = run.prepares && state->load_rows ? visit_rows : NULL;
    for (int k = 0; k < count; k++)
        if (passes[k].bodies != BODIES_UNCHANGED)
            run.visitor.visit_bodies = visit_bodies;
    return run_schedule(&run, dispatcher, count);
}

bool state_prepare(struct state *state, struct dispatcher *dispatcher)
{
    return state->prepared ||
           run_passes(state, dispatcher, &(struct pass){.contacts = UPDATE_NONE}, 1);
}

bool state_run(struct state *state, struct dispatcher *dispatcher, const struct pass *passes,
               int count)
{
    const bool warms = state->network.warm && !state->warmed;
    state->warmed = true;
    if (!warms)
        return count > 0 ? run_passes(state, dispatcher, passes, count)
                         : state_prepare(state, dispatcher);
    struct pass all[MOST_PASSES + 1];
    all[0] = (struct pass){.contacts = UPDATE_WARM_START};
    for (int k = 0; k < count; k++)
        all[k + 1] = passes[k];
    return run_passes(state, dispatcher, all, count + 1);
}
