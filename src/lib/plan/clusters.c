#include "clusters.h"

#include "keys.h"

#include <string.h>

/* docs/law.md gives these, and the reference has its own copy. */
enum {
    SMALL_ISLAND = 16, /* moving bodies; sweeps would not carry an impact much further */
    UPDATES_PER_ISLAND = 1024,
    UPDATES_PER_BOUNCE = 16,
    FEWEST_SWEEPS = 4,
    MOST_SWEEPS = 256,
};

enum {
    STRUCK = 1, /* all its contacts take part */
    ISLAND_SEEN = 2,
    IN_LARGE_ISLAND = 4,
    IN_CLUSTER = 8,
    CROSSES = 16, /* it is exchanged, and on some rank one of its contacts takes part */
};

#define NONE UINT32_MAX

#define EACH_EDGE(edge, clusters, body)                                                            \
    for (uint32_t edge = (clusters)->first_edge[body]; (edge) != NONE;                             \
         (edge) = (clusters)->next_edge[edge])

bool clusters_reserve(struct clusters *self, const struct plan *plan, struct pool *pool,
                      size_t index)
{
    const size_t bodies = plan_world(plan) + 1, contacts = plan->contacts;
#define ROOM_FOR(array, count)                                                                     \
    ((array) = pool_reserve(pool, index++, (count) * sizeof *(array), "the bounce"))
    return ROOM_FOR(self->impacts, plan->slots) && ROOM_FOR(self->each, bodies) &&
           ROOM_FOR(self->slots, contacts) && ROOM_FOR(self->kinds, contacts) &&
           ROOM_FOR(self->first_edge, bodies) && ROOM_FOR(self->next_edge, 2 * contacts) &&
           ROOM_FOR(self->body_flags, bodies) && ROOM_FOR(self->queue, bodies) &&
           ROOM_FOR(self->chosen, contacts) && ROOM_FOR(self->cluster_of, contacts) &&
           ROOM_FOR(self->unsorted, contacts) && ROOM_FOR(self->colours, contacts);
}

/* NONE for a fixed body, which joins nothing. */
static inline uint32_t other_body(const struct plan *plan, uint32_t edge)
{
    const uint32_t other = (edge & 1 ? plan->a : plan->b)[edge / 2];
    return plan->fixed[other] ? NONE : other;
}

/* Also lists the contacts that bounce, in `unsorted`, and returns their count. */
static size_t link_edges(const struct clusters *self, const struct plan *plan)
{
    uint32_t *first = self->first_edge, *next = self->next_edge, *bouncing = self->unsorted;
    const uint32_t *a = plan->a, *b = plan->b, *slot = plan->slot;
    const uint8_t *impacts = self->impacts;
    size_t count = 0;
    memset(first, 0xff, (plan_world(plan) + 1) * sizeof *first);
    for (size_t k = 0; k < plan->contacts; k++) {
        const uint32_t body_a = a[k], body_b = b[k];
        next[2 * k] = first[body_a];
        next[2 * k + 1] = first[body_b];
        first[body_a] = (uint32_t)(2 * k);
        first[body_b] = (uint32_t)(2 * k + 1);
        bouncing[count] = (uint32_t)k;
        /* A row of manifolds that persist may be empty, and then has no slot. */
        count += body_a != body_b && (impacts[slot[k]] & IMPACT_BOUNCES);
    }
    return count;
}

/* Lists the bodies of a small island, and returns their count. Of a large one it flags those that
 * it has met, and returns 0. */
static inline size_t list_island(const struct clusters *self, const struct plan *plan,
                                 uint32_t start, uint32_t *island)
{
    uint8_t *flags = self->body_flags;
    size_t count = 0;
    bool is_large = false;
    island[count++] = start;
    flags[start] |= ISLAND_SEEN;
    for (size_t k = 0; k < count && !is_large; k++) {
        EACH_EDGE (edge, self, island[k]) {
            const uint32_t other = other_body(plan, edge);
            if (other == NONE)
                continue;
            if (!(flags[other] & ISLAND_SEEN))
                island[count++] = other;
            flags[other] |= ISLAND_SEEN;
            is_large = count > SMALL_ISLAND || (flags[other] & IN_LARGE_ISLAND);
            if (is_large)
                break;
        }
    }
    for (size_t k = 0; is_large && k < count; k++)
        flags[island[k]] |= IN_LARGE_ISLAND;
    return is_large ? 0 : count;
}

/* Of an island's bodies, or of a cluster's contacts. */
struct census {
    size_t all, bouncing;
};

static uint32_t most_sweeps(struct census contacts, unsigned flags_of_a_body)
{
    size_t updates = UPDATES_PER_BOUNCE * contacts.bouncing;
    if (!(flags_of_a_body & IN_LARGE_ISLAND) && updates < UPDATES_PER_ISLAND)
        updates = UPDATES_PER_ISLAND;
    const size_t sweeps = contacts.all > 0 ? updates / contacts.all : 0;
    return sweeps < FEWEST_SWEEPS ? FEWEST_SWEEPS
           : sweeps > MOST_SWEEPS ? MOST_SWEEPS
                                  : (uint32_t)sweeps;
}

struct search {
    struct clusters *clusters;
    const struct plan *plan;
    bool follows_impacts;
    size_t colour_size[COLOURS + 1];
    size_t bodies; /* of the latest cluster, which are in the queue */
};

static inline bool takes_part(const struct clusters *self, const struct plan *plan,
                              uint32_t contact, unsigned flags_of_ends, bool follows_impacts)
{
    return (flags_of_ends & STRUCK) || (follows_impacts && self->impacts[plan->slot[contact]]);
}

/* Its span is left empty, at its end. */
static inline struct census add_cluster(struct search *search, uint32_t start)
{
    struct clusters *self = search->clusters;
    const struct plan *plan = search->plan;
    const bool follows_impacts = search->follows_impacts;
    uint8_t *flags = self->body_flags;
    size_t bodies = 0;
    uint32_t contacts = 0, bouncing = 0;
    self->queue[bodies++] = start;
    flags[start] |= IN_CLUSTER;
    for (size_t k = 0; k < bodies; k++) {
        const uint32_t body = self->queue[k];
        EACH_EDGE (edge, self, body) {
            const uint32_t contact = edge / 2, other = other_body(plan, edge);
            const unsigned other_flags = other == NONE ? IN_CLUSTER : flags[other];
            if (!takes_part(self, plan, contact, flags[body] | other_flags, follows_impacts) ||
                self->chosen[contact])
                continue;
            self->chosen[contact] = 1;
            self->cluster_of[contact] = (uint32_t)self->count;
            search->colour_size[plan->mark[contact] & MARK_COLOUR]++;
            contacts++;
            bouncing += self->impacts[plan->slot[contact]] & IMPACT_BOUNCES;
            if (!(other_flags & IN_CLUSTER)) {
                flags[other] |= IN_CLUSTER;
                self->queue[bodies++] = other;
            }
        }
    }
    const uint32_t begin = self->count > 0 ? self->each[self->count - 1].slots.end : 0;
    const struct census census = {contacts, bouncing};
    self->each[self->count++] =
        (struct cluster){{begin + contacts, begin + contacts}, most_sweeps(census, flags[start])};
    search->bodies = bodies;
    return census;
}

static void add_flags(void *into, const void *from)
{
    *(uint8_t *)into |= *(const uint8_t *)from & (STRUCK | IN_LARGE_ISLAND | CROSSES);
}

static void add_census(void *into, const void *from)
{
    struct census *sum = into;
    const struct census *more = from;
    *sum = (struct census){sum->all + more->all, sum->bouncing + more->bouncing};
}

/* What is large on one rank is large, so only the small pieces of islands are joined. */
static bool measure_crossing_islands(struct clusters *self, const struct plan *plan,
                                     const struct sharing *sharing)
{
    struct pieces *pieces = &self->pieces;
    struct census *census = pieces->records;
    uint8_t *flags = self->body_flags;
    const uint32_t *exchanged = sharing->moving.rows; /* some come more than once */
    const size_t links = sharing->moving.row_count;
    uint32_t *listed = self->queue, *end = listed, count = 0;
    for (size_t link = 0; link < links; link++) {
        const uint32_t body = exchanged[link];
        const size_t size = flags[body] & ISLAND_SEEN ? 0 : list_island(self, plan, body, end);
        for (size_t k = 0; k < size; k++)
            pieces->of_body[*end++] = count;
        if (size > 0)
            census[count++] = (struct census){0, 0};
    }
    pieces_share_flags(pieces, flags, add_flags);
    for (const uint32_t *body = listed; body < end; body++) {
        const bool is_large = flags[*body] & IN_LARGE_ISLAND;
        census[pieces->of_body[*body]].all +=
            is_large ? SMALL_ISLAND + 1 : !(sharing->flags[*body] & BODY_IS_COPY);
        census[pieces->of_body[*body]].bouncing += flags[*body] & STRUCK;
    }
    for (size_t link = 0; link < links; link++)
        if (flags[exchanged[link]] & IN_LARGE_ISLAND)
            pieces->of_body[exchanged[link]] = NO_PIECE;
    if (!pieces_join(pieces, count))
        return false;
    pieces_pool(pieces, sizeof *census, add_census);
    for (const uint32_t *body = listed; body < end; body++) {
        if (pieces->of_body[*body] == NO_PIECE)
            continue;
        const struct census island = census[pieces->of_body[*body]];
        flags[*body] |= island.all > SMALL_ISLAND ? IN_LARGE_ISLAND : island.bouncing ? STRUCK : 0;
    }
    return true;
}

static bool takes_any_part(const struct search *search, uint32_t body)
{
    const struct clusters *self = search->clusters;
    if (self->body_flags[body] & (STRUCK | CROSSES))
        return true;
    EACH_EDGE (edge, self, body) {
        const uint32_t other = other_body(search->plan, edge);
        if (takes_part(self, search->plan, edge / 2, other == NONE ? 0 : self->body_flags[other],
                       search->follows_impacts))
            return true;
    }
    return false;
}

/* A copy whose own contacts take no part still makes a piece, for it must keep up with the rest. */
static bool add_crossing_clusters(struct search *search, const struct sharing *sharing)
{
    struct clusters *self = search->clusters;
    struct pieces *pieces = &self->pieces;
    struct census *census = pieces->records;
    uint8_t *flags = self->body_flags;
    const uint32_t *exchanged = sharing->moving.rows;
    const size_t links = sharing->moving.row_count;
    for (size_t link = 0; link < links; link++)
        if (takes_any_part(search, exchanged[link]))
            flags[exchanged[link]] |= CROSSES;
    pieces_share_flags(pieces, flags, add_flags);
    for (size_t link = 0; link < links; link++) {
        const uint32_t body = exchanged[link];
        if (!(flags[body] & CROSSES)) {
            pieces->of_body[body] = NO_PIECE;
        } else if (!(flags[body] & IN_CLUSTER)) {
            const uint32_t piece = (uint32_t)self->crossing++;
            census[piece] = add_cluster(search, body);
            for (size_t k = 0; k < search->bodies; k++)
                pieces->of_body[self->queue[k]] = piece;
        }
    }
    if (!pieces_join(pieces, self->crossing))
        return false;
    pieces_pool(pieces, sizeof *census, add_census);
    for (size_t link = 0; link < links; link++) {
        const uint32_t body = exchanged[link];
        const uint32_t piece = pieces->of_body[body];
        if (piece != NO_PIECE)
            self->each[piece].most_sweeps =
                census[piece].bouncing > 0 ? most_sweeps(census[piece], flags[body]) : 0;
    }
    return true;
}

/* They are first in `unsorted`. */
static void order_overflow(const struct clusters *self, const struct plan *plan, size_t count)
{
    if (!plan->boundary) {
        plan_sort_contacts(plan, self->unsorted, count);
        return;
    }
    const uint32_t *contact = plan->boundary;
    for (size_t place = 0; place < count; contact++)
        if (self->chosen[*contact])
            self->unsorted[place++] = *contact;
}

/* Two stable sorts: by colour, with the overflow first, and then by cluster. */
static void list_slots(const struct clusters *self, const struct plan *plan,
                       const size_t *colour_size)
{
    size_t place[COLOURS + 1] = {0}, total = colour_size[OVERFLOW_COLOUR];
    for (size_t colour = 0; colour < COLOURS; colour++) {
        place[colour] = total;
        total += colour_size[colour];
    }
    const uint8_t *chosen = self->chosen, *end = chosen + plan->contacts;
    for (const uint8_t *at = chosen; (at = memchr(at, 1, (size_t)(end - at))); at++)
        self->unsorted[place[plan->mark[at - chosen] & MARK_COLOUR]++] = (uint32_t)(at - chosen);
    order_overflow(self, plan, colour_size[OVERFLOW_COLOUR]);
    for (size_t k = total; k-- > 0;) {
        const uint32_t contact = self->unsorted[k];
        const size_t kind = plan->contact_kind ? plan->contact_kind[contact] : plan->main_kind,
                     at = --self->each[self->cluster_of[contact]].slots.begin;
        self->slots[at] = plan->slot[contact] - plan->kind_slots[kind].first;
        self->kinds[at] = (uint8_t)kind;
        self->colours[at] = plan->mark[contact] & MARK_COLOUR;
    }
}

static uint32_t moving_body(const struct plan *plan, uint32_t contact)
{
    return plan->fixed[plan->a[contact]] ? plan->b[contact] : plan->a[contact];
}

bool clusters_find(struct clusters *self, const struct plan *plan, const struct sharing *sharing,
                   bool follows_impacts)
{
    const size_t count = link_edges(self, plan);
    const uint32_t *bouncing = self->unsorted;
    uint8_t *flags = self->body_flags;
    struct search search = {self, plan, follows_impacts, {0}, 0};
    memset(flags, 0, plan_world(plan) + 1);
    memset(self->chosen, 0, plan->contacts);
    self->count = self->crossing = 0;
    for (size_t k = 0; k < count; k++) {
        flags[plan->a[bouncing[k]]] |= STRUCK;
        flags[plan->b[bouncing[k]]] |= STRUCK;
    }
    if (sharing && !measure_crossing_islands(self, plan, sharing))
        return false;
    for (size_t k = 0; k < count; k++) {
        const uint32_t body = moving_body(plan, bouncing[k]);
        uint32_t island[SMALL_ISLAND + 1];
        for (size_t size = flags[body] & ISLAND_SEEN ? 0 : list_island(self, plan, body, island);
             size > 0;)
            flags[island[--size]] |= STRUCK;
    }
    if (sharing && !add_crossing_clusters(&search, sharing))
        return false;
    for (size_t k = 0; k < count; k++)
        if (!self->chosen[bouncing[k]])
            add_cluster(&search, moving_body(plan, bouncing[k]));
    list_slots(self, plan, search.colour_size);
    return true;
}
