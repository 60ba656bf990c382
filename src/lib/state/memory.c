/* The memory that kernels work in. */
#include "state.h"

#include <string.h>

_Static_assert((int)NUMBER_SCALE == (int)QUAD, "in 2D, a body's number is its offset in reals");
_Static_assert(PLAN_TAIL >= MAX_LANES + LOOK_AHEAD,
               "kernels read whole blocks of slots and numbers");

enum {
    BUFFER_STATE,
    BUFFER_INITIAL,
    BUFFER_MOVES,
    BUFFER_TENSORS,
    BUFFER_STORAGE,
    BUFFER_COUNTERS,
    BUFFER_BEFORE_STEP,
    BUFFER_AFTER_KICK,
    BUFFER_BOUNCE_ROOM,
    BUFFER_PACKING,
    BUFFER_DAMPINGS,
    BUFFER_CAPS,
    BUFFER_BEFORE_JOINTS,
    BUFFER_CLUSTERS,                  /* and those after it */
    BUFFER_COMPLIANCES = BUFFER_MOVES /* no model has both */
};

/* A step may be given a restitution without a new plan. Large buffers cost nothing until used. */
static bool reserve_bounce(struct state *state, size_t all_storage)
{
    const char *const purpose = "the bounce";
    struct pool *pool = &state->pool;
    struct network *net = &state->network;
    const size_t points = state->plan.contacts * state->most_points,
                 room = points > state_bodies(state) ? points : state_bodies(state);
    net->has_fast_contacts = &state->has_fast_contacts;
    net->before_step = pool_reserve(pool, BUFFER_BEFORE_STEP, body_array_bytes(state), purpose);
    net->after_kick = pool_reserve(pool, BUFFER_AFTER_KICK, body_array_bytes(state), purpose);
    state->bounce_room = pool_reserve(pool, BUFFER_BOUNCE_ROOM,
                                      state_bytes(state, room * body_reals(state)), purpose);
    state->packing_bytes = all_storage + all_storage / 2; /* enough for all the contacts */
    state->packing_room = pool_reserve(pool, BUFFER_PACKING, state->packing_bytes, purpose);
    return net->before_step && net->after_kick && state->bounce_room && state->packing_room &&
           clusters_reserve(&state->clusters, &state->plan, pool, BUFFER_CLUSTERS);
}

/* A step may be given limits or joints without a new plan. */
static bool reserve_limits(struct state *state)
{
    struct pool *pool = &state->pool;
    const size_t bytes = body_array_bytes(state);
    state->dampings = pool_reserve(pool, BUFFER_DAMPINGS, bytes, "the bodies");
    state->caps = pool_reserve(pool, BUFFER_CAPS, bytes, "the bodies");
    state->before_joints = pool_reserve(pool, BUFFER_BEFORE_JOINTS, bytes, "the bodies");
    return state->dampings && state->caps && state->before_joints;
}

/* A solve may be given a compliance without a new plan. */
static bool reserve_compliances(struct state *state)
{
    const size_t impulses = state->space->impulses, slots = state->copy_reals / impulses;
    const real *all = pool_reserve(&state->pool, BUFFER_COMPLIANCES,
                                   state_bytes(state, slots + PREFETCH_SLOTS), "the contacts");
    EACH_KIND (kind, all ? state->plan.kinds : 0)
        state->stores[kind].network.compliances =
            state_address(state, all, state->stores[kind].copy_offset / impulses);
    return all;
}

static size_t storage_bytes(const struct state *state, const struct contact_store *store)
{
    const size_t bytes =
        state_bytes(state, store->loops->storage_reals(store->network.slots + PREFETCH_SLOTS));
    return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

/* Returns the bytes of their storage, which is not yet reserved. */
static size_t lay_out_stores(struct state *state)
{
    const struct plan *plan = &state->plan;
    size_t bytes = 0;
    state->copy_reals = state->most_points = 0;
    EACH_KIND (kind, plan->kinds) {
        const struct kind_slots own = plan->kind_slots[kind];
        struct contact_store *store = &state->stores[kind];
        store->loops = loops_for(state->variant.kernel, state->model, state->precision, kind);
        store->points = kind_points(kind_table[kind], state->space);
        store->first_slot = own.first;
        store->copy_offset = state->copy_reals;
        store->network.ends = (const uint32_t *)(plan->ends + own.first);
        store->network.point_stride = own.count;
        store->network.slots =
            own.count * store->points + (kind == plan->main_kind ? plan->spare_slots : 0);
        bytes += storage_bytes(state, store);
        state->copy_reals += store->network.slots * state->space->impulses;
        state->most_points =
            store->points > state->most_points ? store->points : state->most_points;
    }
    state->body_loops = state->stores[plan->main_kind].loops;
    return bytes;
}

void state_share_network(struct state *state)
{
    EACH_KIND (kind, state->plan.kinds)
        memcpy(&state->stores[kind].network, &state->network, offsetof(struct network, ends));
}

static bool needs_tensors(const struct state *state)
{
    bool needs = false;
    EACH_KIND (kind, state->space->body_columns & TENSOR_COLUMNS ? state->plan.kinds : 0)
        needs |= kind_table[kind]->takes_tensors;
    return needs;
}

bool state_reserve(struct state *state, const struct model *model, const struct topology *topology)
{
    const struct plan *plan = &state->plan;
    struct pool *pool = &state->pool;
    pool_begin(pool);
    state->model = model;
    const size_t quad_bytes = body_array_bytes(state), all_storage = lay_out_stores(state);
    const bool steps = model->has_substeps, tensors = needs_tensors(state);
    state->network = (struct network){
        .state = pool_reserve(pool, BUFFER_STATE, quad_bytes, "the bodies"),
        .initial = pool_reserve(pool, BUFFER_INITIAL, quad_bytes, "the bodies"),
        .moves = steps ? pool_reserve(pool, BUFFER_MOVES, quad_bytes, "the bodies") : NULL,
        .tensors = tensors ? pool_reserve(pool, BUFFER_TENSORS, quad_bytes, "the bodies") : NULL,
        .outgrows_cache = all_storage > topology_own_cache(topology),
        .scattered = plan->renumbered,
    };
    char *storage = pool_reserve(pool, BUFFER_STORAGE, all_storage, "the contacts");
    EACH_KIND (kind, storage ? plan->kinds : 0) {
        state->stores[kind].network.storage = storage;
        storage += storage_bytes(state, &state->stores[kind]);
    }
    state_share_network(state);
    size_t contact_bytes = (all_storage + quad_bytes) / (plan->slots + 1) + sizeof(struct ends);
    /* A rank cannot see which others share its cache, and a shallower front costs little. */
    const int sharers = state->variant.threads * ranks_count(state->ranks);
    state->schedule_context = (struct schedule_context){
        .plan = plan,
        .lanes = state->variant.kernel->lanes,
        .near_contacts = topology_own_cache(topology) / contact_bytes,
        .far_contacts = topology_cache_share(topology, sharers) / contact_bytes,
        .counters = pool_reserve(pool, BUFFER_COUNTERS,
                                 schedule_counters(plan) * sizeof(atomic_uint), "the tiles"),
    };
    return state->network.state && state->network.initial && storage &&
           (state->network.moves || !steps) && (state->network.tensors || !tensors) &&
           state->schedule_context.counters &&
           (steps ? reserve_bounce(state, all_storage) && reserve_limits(state)
                  : reserve_compliances(state));
}

static double touch_batch(const struct contact_store *store, struct batch batch, void *context)
{
    (void)context;
    clear_points(store, batch.begin, batch.end);
    return 0;
}

static bool touch_part(struct part *part, void *context)
{
    struct state *state = context;
    state_visit_own(state, part, touch_batch, NULL);
    const struct range share =
        team_share(&part->share, state->plan.bodies * body_reals(state), CACHE_LINE);
    const struct network *net = &state->network;
    real *const arrays[] = {net->state, net->initial, net->moves, net->tensors};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        if (arrays[k])
            memset(state_address(state, arrays[k], share.begin), 0,
                   state_bytes(state, share.end - share.begin));
    return true;
}

void state_touch_memory(struct state *state, struct dispatcher *dispatcher)
{
    dispatch_job(dispatcher, touch_part, state);
}

void state_release(struct state *state)
{
    pool_release(&state->plan.pool);
    pool_release(&state->pool);
    pool_release(&state->history);
    pool_release(&state->clusters.pieces.pool);
}
