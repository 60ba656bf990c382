#include "settling.h"

/* Contacts are taken in runs of one kind. */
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
    size_t last = state->plan.contact_kind ? place + 1 : end;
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

/* The first is mostly the only one, so it is found once for all the stages. */
struct runs {
    struct members members;
    struct cursor first;
};

static inline struct runs runs_of(struct members members)
{
    return (struct runs){members, run_at(&members, members.places.begin)};
}

#define EACH_RUN(at, runs)                                                                         \
    for (struct cursor at = (runs)->first; (at).store;                                             \
         (at) = run_at(&(runs)->members, (at).place + (at).run.count))

static double aim(const struct runs *runs, double fastest)
{
    const struct packing *packing = runs->members.packing;
    if (packing) {
        EACH_KIND (kind, packing->kinds) {
            const struct contact_store *store = &packing->stores[kind];
            const double speed = store->loops->aim_packed(&store->network, packing->kept[kind]);
            fastest = fastest > speed ? fastest : speed;
        }
        return fastest;
    }
    EACH_RUN (at, runs) {
        const double speed = at.store->loops->aim_bounce(&at.store->network, &at.run);
        fastest = fastest > speed ? fastest : speed;
    }
    return fastest;
}

static bool sweep(const struct runs *runs, double fastest, bool is_settled)
{
    const struct packing *packing = runs->members.packing;
    if (packing) {
        for (size_t k = 0; k < packing->batch_count; k++) {
            const struct batch batch = packing->batches[k];
            const struct contact_store *store = &packing->stores[batch.kind];
            store->loops->sweep_packed(&store->network, batch.begin, batch.padding, fastest,
                                       &is_settled);
        }
        return is_settled;
    }
    EACH_RUN (at, runs)
        is_settled &= at.store->loops->sweep_bounce(&at.store->network, &at.run, fastest);
    return is_settled;
}

/* Under keys, the list's order within a colour is the caller's, and must not show in the sum. Under
 * the other orderings it is their own, so the contacts make one term. */
static struct short_sum weigh(const struct runs *runs, struct short_sum sum)
{
    const struct state *state = runs->members.state;
    if (!state->plan.hashes) {
        double term = 0;
        EACH_RUN (at, runs)
            term = at.store->loops->add_work(&at.store->network, &at.run, term);
        return short_sum_add(sum, short_sum_of(term));
    }
    EACH_RUN (at, runs) {
        const size_t reals = at.run.is_packed ? 0 : at.store->points * body_reals(state);
        for (size_t k = 0; k < at.run.count; k++) {
            const struct bounce_run one = {at.run.slots + k, 1,
                                           state_address(state, at.run.room, k * reals),
                                           at.run.is_packed};
            const double term = at.store->loops->add_work(&at.store->network, &one, 0);
            sum = short_sum_add(sum, short_sum_of(term));
        }
    }
    return sum;
}

static void move_totals(const struct runs *runs, double share, bool swaps)
{
    EACH_RUN (at, runs)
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

static void visit(const struct settling *self, const struct runs *runs, struct findings *found)
{
    switch (self->stage) {
    case STAGE_AIM:
        found->fastest = aim(runs, found->fastest);
        break;
    case STAGE_SWEEP:
        found->is_unsettled = !sweep(runs, self->fastest, !found->is_unsettled);
        break;
    case STAGE_TAKE_NONE:
        move_totals(runs, 1, true);
        break;
    case STAGE_TAKE_HALF:
        move_totals(runs, 0.5, false);
        break;
    case STAGE_TAKE_SHARE:
        move_totals(runs, 2 * passive_share(self->none, self->half, self->whole) - 1, false);
        break;
    default:
        found->twice_the_work = weigh(runs, found->twice_the_work);
    }
}

void settling_visit(const struct settling *self, struct members members, struct findings *found)
{
    const struct runs runs = runs_of(members);
    visit(self, &runs, found);
}

void add_findings(void *into, const void *from)
{
    struct findings *all = into;
    const struct findings *more = from;
    all->fastest = all->fastest > more->fastest ? all->fastest : more->fastest;
    all->is_unsettled |= more->is_unsettled;
    all->twice_the_work = short_sum_add(all->twice_the_work, more->twice_the_work);
}

void settling_advance(struct settling *self, const struct findings *found)
{
    switch (self->stage++) {
    case STAGE_AIM:
        self->fastest = found->fastest;
        break;
    case STAGE_SWEEP:
        if (found->is_unsettled && --self->sweeps_left > 0)
            self->stage = STAGE_SWEEP;
        break;
    case STAGE_WEIGH_WHOLE:
        self->whole = short_sum_value(found->twice_the_work);
        if (self->whole <= 0)
            self->stage = STAGE_DONE;
        break;
    case STAGE_WEIGH_NONE:
        self->none = short_sum_value(found->twice_the_work);
        break;
    case STAGE_WEIGH_HALF:
        self->half = short_sum_value(found->twice_the_work);
        break;
    default:
        break;
    }
}

/* Most clusters are a contact or two, and calls would be much of their cost. */
__attribute__((flatten)) void settle_cluster(const struct state *state, struct cluster cluster,
                                             struct packing_room *room)
{
    struct packing packing;
    const bool is_packed = pack_cluster(state, cluster.slots, room, &packing);
    const struct runs runs =
        runs_of((struct members){state, cluster.slots, is_packed ? &packing : NULL});
    struct settling settling = {.stage = STAGE_AIM, .sweeps_left = cluster.most_sweeps};
    while (settling.stage != STAGE_DONE) {
        struct findings found = {.fastest = 0};
        visit(&settling, &runs, &found);
        settling_advance(&settling, &found);
    }
    if (is_packed)
        unpack_cluster(state, &packing);
}
