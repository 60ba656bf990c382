/* A step's bounce: finds the clusters of impacts, and sweeps each until it settles. */
#include "lockstep.h"
#include "settling.h"

#include <string.h>

struct search {
    uint8_t *impacts;
    enum impact_sign impact;
};

static double find_in_batch(const struct contact_store *store, struct batch batch, void *context)
{
    const struct search *search = context;
    uint8_t *impacts = search->impacts + store->first_slot;
    if (search->impact == IMPACT_BOUNCES)
        memset(impacts + batch.begin, 0, batch.end - batch.begin);
    return store->loops->find_impacts(&store->network, batch.begin, batch.end, search->impact,
                                      impacts);
}

static bool find_impacts(const struct state *state, struct dispatcher *dispatcher,
                         enum impact_sign impact)
{
    return state_visit_all(state, dispatcher, find_in_batch,
                           &(struct search){state->clusters.impacts, impact}) != 0;
}

static bool has_kicks(const struct state *state)
{
    const struct network *net = &state->network;
    const size_t reals = state->plan.bodies * body_reals(state);
    for (size_t quad = 0; quad < reals; quad += QUAD)
        for (size_t axis = 0; axis < QUAD - 1; axis++)
            if (state_value(state, net->after_kick, quad + axis) !=
                state_value(state, net->before_step, quad + axis))
                return true;
    return false;
}

struct bouncing {
    const struct state *state;
    struct packing_room room;
};

static bool settle_own_clusters(struct range range, void *context)
{
    struct bouncing *bouncing = context;
    const struct clusters *all = &bouncing->state->clusters;
    for (size_t k = range.begin; k < range.end; k++)
        settle_cluster(bouncing->state, all->each[all->crossing + k], &bouncing->room);
    return true;
}

/* False if the ranks must stop. */
static bool bounce(struct state *state, struct dispatcher *dispatcher)
{
    struct ranks *ranks = state->ranks;
    struct clusters *all = &state->clusters;
    struct bouncing bouncing = {state, {state->packing_room, state->packing_bytes, 0}};
    /* Under kicks an impulse may be a weight, and following those would take in a whole pile. */
    const bool follows_impacts =
        !on_any_rank(ranks, has_kicks(state)) && find_impacts(state, dispatcher, IMPACT_PASSED_ON);
    if (ranks && !pieces_begin(&all->pieces, ranks, &state->sharing->moving, state->plan.bodies,
                               sizeof(struct findings)))
        return false;
    if (!clusters_find(all, &state->plan, ranks ? state->sharing : NULL, follows_impacts) ||
        (ranks && !settle_in_lockstep(state, dispatcher, &bouncing.room)))
        return false;
    return dispatch_range(dispatcher, all->count - all->crossing, CLUSTER_GRAIN,
                          settle_own_clusters, &bouncing);
}

void state_bounce(struct state *state, struct dispatcher *dispatcher)
{
    if (state->has_fast_contacts &&
        on_any_rank(state->ranks, find_impacts(state, dispatcher, IMPACT_BOUNCES)) &&
        !bounce(state, dispatcher))
        ranks_agree(state->ranks, false);
}
