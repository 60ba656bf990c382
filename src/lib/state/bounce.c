/* A step's bounce: finds the clusters of impacts, and sweeps each until it settles. */
#include "state.h"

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

/* A cluster is taken in runs of one kind. */
struct cursor {
    struct bounce_run run;
    const struct contact_store *store;
    size_t place;
};

static inline struct cursor run_at(const struct state *state, size_t place, size_t end)
{
    const struct clusters *all = &state->clusters;
    if (place == end)
        return (struct cursor){.store = NULL};
    size_t last = state->plan.contact_kind ? place : end;
    while (last < end && all->kinds[last] == all->kinds[place])
        last++;
    real *room =
        state_address(state, state->bounce_room, place * state->most_points * body_reals(state));
    return (struct cursor){
        {all->slots + place, last - place, room}, &state->stores[all->kinds[place]], place};
}

#define EACH_RUN(at, state, span)                                                                  \
    for (struct cursor at = run_at(state, (span).begin, (span).end); (at).store;                   \
         (at) = run_at(state, (at).place + (at).run.count, (span).end))

static double twice_the_work(const struct state *state, struct span slots)
{
    double sum = 0;
    EACH_RUN (at, state, slots)
        sum = at.store->loops->add_work(&at.store->network, &at.run, sum);
    return sum;
}

static void move_totals(const struct state *state, struct span slots, double share, bool swaps)
{
    EACH_RUN (at, state, slots)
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
static void limit_work(const struct state *state, struct span slots)
{
    const double whole = twice_the_work(state, slots);
    if (!(whole > 0))
        return;
    move_totals(state, slots, 1, true);
    const double none = twice_the_work(state, slots);
    move_totals(state, slots, 0.5, false);
    const double half = twice_the_work(state, slots);
    move_totals(state, slots, 2 * passive_share(none, half, whole) - 1, false);
}

static void bounce_cluster(const struct state *state, struct cluster cluster)
{
    double fastest = 0;
    EACH_RUN (at, state, cluster.slots) {
        const double speed = at.store->loops->aim_bounce(&at.store->network, &at.run);
        fastest = fastest > speed ? fastest : speed;
    }
    bool is_settled = false;
    for (size_t sweep = 0; sweep < cluster.most_sweeps && !is_settled; sweep++) {
        is_settled = true;
        EACH_RUN (at, state, cluster.slots)
            is_settled &= at.store->loops->sweep_bounce(&at.store->network, &at.run, fastest);
    }
    limit_work(state, cluster.slots);
}

static bool bounce_clusters(struct range range, void *context)
{
    const struct state *state = context;
    for (size_t k = range.begin; k < range.end; k++)
        bounce_cluster(state, state->clusters.each[k]);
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
    dispatch_range(dispatcher, state->clusters.count, grain, bounce_clusters, state);
}
