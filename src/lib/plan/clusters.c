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

static void measure_island(const struct clusters *self, const struct plan *plan, uint32_t start)
{
    uint8_t *flags = self->body_flags;
    uint32_t island[SMALL_ISLAND + 1] = {start};
    size_t count = 1;
    bool is_large = false;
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
    for (size_t k = 0; k < count; k++)
        flags[island[k]] |= is_large ? IN_LARGE_ISLAND : STRUCK;
}

static uint32_t most_sweeps(size_t contacts, size_t bouncing, bool is_small_island)
{
    size_t updates = UPDATES_PER_BOUNCE * bouncing;
    if (is_small_island && updates < UPDATES_PER_ISLAND)
        updates = UPDATES_PER_ISLAND;
    const size_t sweeps = contacts > 0 ? updates / contacts : 0;
    return sweeps < FEWEST_SWEEPS ? FEWEST_SWEEPS
           : sweeps > MOST_SWEEPS ? MOST_SWEEPS
                                  : (uint32_t)sweeps;
}

/* Its span is left empty, at its end. */
static void add_cluster(struct clusters *self, const struct plan *plan, uint32_t start,
                        bool follows_impacts, size_t *colour_size)
{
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
            const bool takes_part = ((flags[body] | other_flags) & STRUCK) ||
                                    (follows_impacts && self->impacts[plan->slot[contact]]);
            if (!takes_part || self->chosen[contact])
                continue;
            self->chosen[contact] = 1;
            self->cluster_of[contact] = (uint32_t)self->count;
            colour_size[plan->mark[contact] & MARK_COLOUR]++;
            contacts++;
            bouncing += self->impacts[plan->slot[contact]] & IMPACT_BOUNCES;
            if (!(other_flags & IN_CLUSTER)) {
                flags[other] |= IN_CLUSTER;
                self->queue[bodies++] = other;
            }
        }
    }
    const uint32_t begin = self->count > 0 ? self->each[self->count - 1].slots.end : 0;
    self->each[self->count++] =
        (struct cluster){{begin + contacts, begin + contacts},
                         most_sweeps(contacts, bouncing, !(flags[start] & IN_LARGE_ISLAND))};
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
    /* A colour's contacts share no body, but the sum of their work depends on their order. */
    for (size_t colour = 0; colour <= COLOURS; colour++)
        plan_sort_contacts(plan, self->unsorted + place[colour] - colour_size[colour],
                           colour_size[colour]);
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

void clusters_find(struct clusters *self, const struct plan *plan, bool follows_impacts)
{
    const size_t count = link_edges(self, plan);
    const uint32_t *bouncing = self->unsorted;
    uint8_t *flags = self->body_flags;
    size_t colour_size[COLOURS + 1] = {0};
    memset(flags, 0, plan_world(plan) + 1);
    memset(self->chosen, 0, plan->contacts);
    for (size_t k = 0; k < count; k++) {
        flags[plan->a[bouncing[k]]] |= STRUCK;
        flags[plan->b[bouncing[k]]] |= STRUCK;
        if (!(flags[moving_body(plan, bouncing[k])] & ISLAND_SEEN))
            measure_island(self, plan, moving_body(plan, bouncing[k]));
    }
    self->count = 0;
    for (size_t k = 0; k < count; k++)
        if (!self->chosen[bouncing[k]])
            add_cluster(self, plan, moving_body(plan, bouncing[k]), follows_impacts, colour_size);
    list_slots(self, plan, colour_size);
}
