/* A step's bounce: finds the clusters of impacts, and sweeps each until it settles. */
#include "packing.h"

#include <math.h>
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
    for (size_t k = 0; k < state->plan.bodies * body_reals(state); k++)
        if (k % QUAD < QUAD - 1 &&
            state_value(state, net->after_kick, k) != state_value(state, net->before_step, k))
            return true;
    return false;
}

/* A cluster's contacts, and their packed copy if they have one. */
struct members {
    const struct state *state;
    struct span places;
    const struct packing *packing;
};

/* They are taken in runs of one kind. */
struct cursor {
    struct bounce_run run;
    const struct contact_store *store;
    size_t place;
};

static inline struct cursor run_at(const struct members *members, size_t place)
{
    const struct state *state = members->state;
    const struct packing *packing = members->packing;
    const struct clusters *all = &state->clusters;
    const size_t end = members->places.end;
    if (place == end)
        return (struct cursor){.store = NULL};
    const size_t kind = all->kinds[place];
    size_t last = state->plan.contact_kind ? place : end;
    while (last < end && all->kinds[last] == kind)
        last++;
    if (packing)
        return (struct cursor){{packing->slots + (place - members->places.begin), last - place,
                                packing->kept[kind], true},
                               &packing->stores[kind],
                               place};
    real *room =
        state_address(state, state->bounce_room, place * state->most_points * body_reals(state));
    return (struct cursor){
        {all->slots + place, last - place, room, false}, &state->stores[kind], place};
}

#define EACH_RUN(at, members)                                                                      \
    for (struct cursor at = run_at(members, (members)->places.begin); (at).store;                  \
         (at) = run_at(members, (at).place + (at).run.count))

static double twice_the_work(const struct members *members)
{
    double sum = 0;
    EACH_RUN (at, members)
        sum = at.store->loops->add_work(&at.store->network, &at.run, sum);
    return sum;
}

static void move_totals(const struct members *members, double share, bool swaps)
{
    EACH_RUN (at, members)
        at.store->loops->move_totals(&at.store->network, &at.run, share, swaps);
}

/* The largest share of a bounce that does no work, or else the share that does least, from the work
 * with none of it, with half and with all. */
static double passive_share(double none, double half, double whole)
{
    const double c = none / whole, a = 2 * (1 + c - 2 * (half / whole)), b = 1 - c - a;
    const double discriminant = b * b - 4 * a * c, root = discriminant > 0 ? sqrt(discriminant) : 0;
    /* Each form is free of cancellation where it is used. */
    const double share = b > 0 ? -2 * c / (b + root) : a > 0 ? (root - b) / (2 * a) : 1;
    return share > 1 ? 1 : share > 0 ? share : 0;
}

/* The work is a parabola in the share of the bounce that is taken, so three values give it. */
static void limit_work(const struct members *members)
{
    const double whole = twice_the_work(members);
    if (!(whole > 0))
        return;
    move_totals(members, 1, true);
    const double none = twice_the_work(members);
    move_totals(members, 0.5, false);
    const double half = twice_the_work(members);
    move_totals(members, 2 * passive_share(none, half, whole) - 1, false);
}

static void settle_in_place(const struct members *members, size_t most_sweeps)
{
    double fastest = 0;
    EACH_RUN (at, members) {
        const double speed = at.store->loops->aim_bounce(&at.store->network, &at.run);
        fastest = fastest > speed ? fastest : speed;
    }
    bool is_settled = false;
    for (size_t sweep = 0; sweep < most_sweeps && !is_settled; sweep++) {
        is_settled = true;
        EACH_RUN (at, members)
            is_settled &= at.store->loops->sweep_bounce(&at.store->network, &at.run, fastest);
    }
}

static void settle_packed(const struct packing *packing, size_t most_sweeps)
{
    double fastest = 0;
    EACH_KIND (kind, packing->kinds) {
        const struct contact_store *store = &packing->stores[kind];
        const double speed = store->loops->aim_packed(&store->network, packing->kept[kind]);
        fastest = fastest > speed ? fastest : speed;
    }
    bool is_settled = false;
    for (size_t sweep = 0; sweep < most_sweeps && !is_settled; sweep++) {
        is_settled = true;
        for (size_t k = 0; k < packing->batch_count; k++) {
            const struct batch batch = packing->batches[k];
            const struct contact_store *store = &packing->stores[batch.kind];
            store->loops->sweep_packed(&store->network, batch.begin, batch.padding, fastest,
                                       &is_settled);
        }
    }
}

struct bouncing {
    const struct state *state;
    struct packing_room room;
};

static bool bounce_clusters(struct range range, void *context)
{
    struct bouncing *bouncing = context;
    const struct state *state = bouncing->state;
    for (size_t k = range.begin; k < range.end; k++) {
        const struct cluster cluster = state->clusters.each[k];
        struct packing packing;
        const bool is_packed = pack_cluster(state, cluster.slots, &bouncing->room, &packing);
        const struct members members = {state, cluster.slots, is_packed ? &packing : NULL};
        if (is_packed)
            settle_packed(&packing, cluster.most_sweeps);
        else
            settle_in_place(&members, cluster.most_sweeps);
        limit_work(&members);
        if (is_packed)
            unpack_cluster(state, &packing);
    }
    return true;
}

void state_bounce(struct state *state, struct dispatcher *dispatcher)
{
    const size_t grain = 16;
    if (!state->has_fast_contacts || !find_impacts(state, dispatcher, IMPACT_BOUNCES))
        return;
    /* Under kicks an impulse may be a weight, and following those would take in a whole pile. */
    clusters_find(&state->clusters, &state->plan,
                  !has_kicks(state) && find_impacts(state, dispatcher, IMPACT_PASSED_ON));
    struct bouncing bouncing = {state, {state->packing_room, state->packing_bytes, 0}};
    dispatch_range(dispatcher, state->clusters.count, grain, bounce_clusters, &bouncing);
}
