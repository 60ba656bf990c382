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

struct wide_batch {
    const struct visitor *visitor;
    int pass;
    struct batch batch;
};

static bool run_share(struct part *part, void *context)
{
    const struct wide_batch *wide = context;
    const struct run *run = wide->visitor->context;
    visit_batch(wide->visitor, part, wide->pass,
                share_of_batch(wide->batch, &part->share, run->state->schedule_context.lanes));
    return true;
}

/* On the leader. With a dispatcher, all threads share the wide batches. */
static bool run_overflow(const struct run *run, int index, struct dispatcher *dispatcher)
{
    const struct state *state = run->state;
    const struct plan *plan = &state->plan;
    const struct pass *pass = &run->passes[index];
    struct part alone = {.share = {0, 1}};
    bool good = true;
    for (size_t k = 0; run->prepares && index == 0 && k < plan->overflow_batches; k++) {
        const struct contact_store *store = &state->stores[plan->overflow[k].batch.kind];
        if (plan->overflow[k].is_serial)
            good &= prepare_and_update(run, &(struct pass){.contacts = UPDATE_NONE}, store,
                                       batch_within(store, plan->overflow[k].batch));
    }
    struct halo_walk walk = velocity_walk(state);
    if (pass->contacts == UPDATE_NONE)
        walk.ranks = NULL;
    for (size_t k = 0; k < plan->overflow_run_count; k++) {
        halo_reach(&walk, plan->overflow_runs[k].level);
        const struct batch batch = plan->overflow_runs[k].batch;
        const struct contact_store *store = &state->stores[batch.kind];
        if (plan->overflow_runs[k].is_serial)
            update_slots(
                run, pass, store, store->loops->serially[pass->contacts],
                (struct range){batch.begin - store->first_slot, batch.padding - store->first_slot});
        else if (dispatcher && !is_thin(batch))
            good &= dispatch_job(dispatcher, run_share,
                                 &(struct wide_batch){&run->visitor, index, batch}) == 0;
        else
            visit_batch(&run->visitor, &alone, index, batch);
    }
    halo_reach(&walk, PAST_ALL_LEVELS);
    return good && alone.result == 0;
}

static void visit_overflow(const struct visitor *self, struct part *part, int pass)
{
    const struct run *run = self->context;
    const struct plan *plan = &run->state->plan;
    const size_t copies = plan_first_wall_copy(plan);
    visit_bodies(self, pass, (struct range){0, plan->interior.bodies.begin});
    visit_bodies(self, pass, (struct range){plan->interior.bodies.end, plan->bodies});
    visit_bodies(
        self, pass,
        (struct range){copies + plan->overflow_copies.begin, copies + plan->overflow_copies.end});
    if (!run_overflow(run, pass, NULL))
        part->result = 1;
}

/* A pass opens with its work on the bodies and then the overflow. Where the schedule cannot take
 * those in its stride, it gets the passes between them. */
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
        if (plan_has_overflow(&run->state->plan))
            good &= run_overflow(run, 0, dispatcher);
        else
            while (run->passes + length < end &&
                   run->passes[length].bodies.update == BODIES_UNCHANGED)
                length++;
        good &= run_schedule(run, dispatcher, length);
    }
    return good;
}

/* The schedule gets runs of even length, of at most `depth` passes. */
static bool run_whole(struct run *run, struct dispatcher *dispatcher, int count, int depth)
{
    const struct state *state = run->state;
    run->visitor.visit_overflow = plan_has_overflow(&state->plan) ? visit_overflow : NULL;
    for (int k = 0; k < count; k++)
        if (run->passes[k].bodies.update != BODIES_UNCHANGED)
            run->visitor.visit_bodies = visit_bodies;
    bool good = true;
    for (int runs = (count + depth - 1) / depth; runs > 0; runs--) {
        run->visitor.visit_rows = run->prepares && state->load_rows ? visit_rows : NULL;
        good &= run_schedule(run, dispatcher, count / runs);
        count -= count / runs;
    }
    return good;
}

/* Ranks that overlap passes exchange them all at first, and then work alone. With fronts of
 * different depths they would take turns. So all follow the shallowest, or none overlaps if much
 * of the work cannot. Returns 0 if a rank has failed. */
static int agree_on_depth(const struct state *state)
{
    const struct schedule *schedule = state->variant.schedule;
    const struct plan *plan = &state->plan;
    enum { OVERLAPPED, IN_TURN, MINUS_DEPTH, VOTES, ALL = MOST_PASSES + 1 };
    double most[VOTES] = {[MINUS_DEPTH] = -ALL};
    if (plan_has_overflow(plan)) {
        const size_t depth =
            takes_whole_passes(schedule, plan) ? schedule->depth(&state->schedule_context) : 1;
        most[depth > 1 ? OVERLAPPED : IN_TURN] = (double)plan->contacts;
        most[MINUS_DEPTH] = depth > 1 && depth < ALL ? -(double)depth : -ALL;
    }
    if (!ranks_most(state->ranks, most, VOTES))
        return 0;
    return 2 * most[IN_TURN] > most[OVERLAPPED] ? 1 : (int)-most[MINUS_DEPTH];
}

static bool run_passes(struct state *state, struct dispatcher *dispatcher,
                       const struct pass *passes, int count)
{
    const bool prepares = !state->prepared;
    struct run run = {state, passes, prepares, {.visit = visit_batch, .context = &run}};
    const int depth = agree_on_depth(state);
    if (depth == 0)
        return false;
    state->prepared = true;
    state_share_network(state);
    const bool good = takes_whole_passes(state->variant.schedule, &state->plan)
                          ? run_whole(&run, dispatcher, count, depth)
                          : run_in_pieces(&run, dispatcher, count);
    /* What a refused row has sent on must not be blamed on the ranks that it reached. */
    return prepares ? ranks_agree(state->ranks, good) : good;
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
