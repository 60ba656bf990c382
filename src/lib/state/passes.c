/* Hands a list of passes to the schedule, and each batch that comes back to the kernel. */
#include "state.h"

struct run {
    const struct state *state;
    const struct pass *passes;
    bool prepares; /* in pass 0 */
    struct visitor visitor;
};

/* A piece at a time, so that the update finds the impulses in the first cache. */
static void extrapolate_and_update(const struct run *run, const struct pass *pass,
                                   const struct contact_store *store, slot_loop *update,
                                   struct range slots)
{
    const size_t piece = (size_t)16 * MAX_LANES;
    real *earlier = state_address(run->state, pass->earlier_impulses, store->copy_offset);
    for (size_t begin = slots.begin; begin < slots.end; begin += piece) {
        const size_t end = slots.end - begin < piece ? slots.end : begin + piece;
        store->loops->extrapolate(&store->network, begin, end, earlier, pass->bodies.weight);
        update(&store->network, begin, end);
    }
}

static inline void update_slots(const struct run *run, const struct pass *pass,
                                const struct contact_store *store, slot_loop *update,
                                struct range slots)
{
    if (pass->earlier_impulses)
        extrapolate_and_update(run, pass, store, update, slots);
    else if (update)
        update(&store->network, slots.begin, slots.end);
}

/* False if a constant overflows. */
__attribute__((noinline)) static bool prepare_and_update(const struct run *run,
                                                         const struct pass *pass,
                                                         const struct contact_store *store,
                                                         struct batch batch)
{
    /* Constants are used while they are still in the first cache. */
    const size_t step = 256;
    bool good = true;
    if (!store->network.records)
        clear_points(store, batch.padding, batch.end);
    for (size_t begin = batch.begin; begin < batch.end; begin += step) {
        const size_t end = begin + step < batch.end ? begin + step : batch.end;
        good &= (store->network.records ? store->loops->prepare_again
                                        : store->loops->prepare)(&store->network, begin, end);
        update_slots(run, pass, store, store->loops->in_blocks[pass->contacts],
                     (struct range){begin, end});
    }
    return good;
}

static void visit_batch(const struct visitor *self, struct part *part, int pass, struct batch batch)
{
    const struct run *run = self->context;
    const struct pass *own = &run->passes[pass];
    const struct contact_store *store = &run->state->stores[batch.kind];
    batch = batch_within(store, batch);
    if (pass > 0 || !run->prepares)
        update_slots(run, own, store, store->loops->in_blocks[own->contacts],
                     (struct range){batch.begin, batch.end});
    else if (!prepare_and_update(run, own, store, batch))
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
    const struct body_work *work = &run->passes[pass].bodies;
    if (work->update != BODIES_UNCHANGED)
        run->state->body_loops->work_on_bodies(&run->state->network, work, bodies.begin,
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

static bool run_overflow(const struct run *run)
{
    const struct state *state = run->state;
    const struct plan *plan = &state->plan;
    bool good = true;
    for (size_t k = 0; run->prepares && k < plan->overflow_batches; k++) {
        const struct contact_store *store = &state->stores[plan->overflow[k].batch.kind];
        good &= prepare_and_update(run, &(struct pass){.contacts = UPDATE_NONE}, store,
                                   batch_within(store, plan->overflow[k].batch));
    }
    struct halo_walk walk = velocity_walk(state);
    if (run->passes->contacts == UPDATE_NONE)
        walk.ranks = NULL;
    for (size_t k = 0; k < plan->overflow_run_count; k++) {
        halo_reach(&walk, plan->overflow_runs[k].level);
        const bool is_serial = plan->overflow_runs[k].is_serial;
        const struct contact_store *store = &state->stores[plan->overflow_runs[k].batch.kind];
        const struct batch batch = batch_within(store, plan->overflow_runs[k].batch);
        update_slots(
            run, run->passes, store,
            (is_serial ? store->loops->serially : store->loops->in_blocks)[run->passes->contacts],
            (struct range){batch.begin, is_serial ? batch.padding : batch.end});
    }
    halo_reach(&walk, PAST_ALL_LEVELS);
    return good;
}

/* A rank may have no contact on the bodies that it shares, and must still receive them. */
static bool has_overflow(const struct plan *plan)
{
    return plan->overflow_batches > 0 || (plan->halo && plan->halo->in.count > 0);
}

/* A pass opens with its work on the bodies and then the overflow, which is for one thread. Where
 * the schedule cannot take those in its stride, it gets the passes between them. */
static bool run_in_pieces(struct run *run, struct dispatcher *dispatcher, int count)
{
    const struct pass *const end = run->passes + count;
    bool good = true;
    while (run->passes < end) {
        const struct pass first = *run->passes;
        if (first.bodies.update != BODIES_UNCHANGED)
            dispatch_job(dispatcher, run_bodies_part, run);
        if (first.contacts == UPDATE_NONE && !run->prepares) {
            run->passes++;
            continue;
        }
        int length = 1;
        if (has_overflow(&run->state->plan))
            good &= run_overflow(run);
        else
            while (run->passes + length < end &&
                   run->passes[length].bodies.update == BODIES_UNCHANGED)
                length++;
        good &= run_schedule(run, dispatcher, length);
    }
    return good;
}

static bool run_passes(struct state *state, struct dispatcher *dispatcher,
                       const struct pass *passes, int count)
{
    struct run run = {state, passes, !state->prepared, {.visit = visit_batch, .context = &run}};
    if (!ranks_agree(state->ranks, true))
        return false;
    state->prepared = true;
    state_share_network(state);
    if (has_overflow(&state->plan) || !state->variant.schedule->visits_bodies)
        return run_in_pieces(&run, dispatcher, count);
    run.visitor.visit_rows = run.prepares && state->load_rows ? visit_rows : NULL;
    for (int k = 0; k < count; k++)
        if (passes[k].bodies.update != BODIES_UNCHANGED)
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
