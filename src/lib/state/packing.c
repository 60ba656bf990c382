#include "packing.h"

#include "lib/plan/place.h"

/* A colour's contacts share no body, but any two of the overflow may. */
static size_t end_of_colour(const struct clusters *all, size_t place, size_t end)
{
    const uint8_t colour = all->colours[place++];
    while (colour != OVERFLOW_COLOUR && place < end && all->colours[place] == colour)
        place++;
    return place;
}

/* Finds each kind's count of slots, and returns the count of batches. */
static size_t count_slots(const struct state *state, struct span cluster, size_t *slots)
{
    size_t batches = 0;
    for (size_t place = cluster.begin; place < cluster.end;) {
        unsigned kinds = 0;
        for (size_t end = end_of_colour(&state->clusters, place, cluster.end); place < end;
             place++) {
            slots[state->clusters.kinds[place]]++;
            kinds |= 1u << state->clusters.kinds[place];
        }
        EACH_KIND (kind, kinds) {
            slots[kind] = whole_blocks(&state->plan, slots[kind]);
            batches++;
        }
    }
    return batches;
}

static void *take(struct packing_room *room, size_t bytes)
{
    const size_t whole = (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE,
                 first = atomic_fetch_add_explicit(&room->taken, whole, memory_order_relaxed);
    return first + whole <= room->size ? room->bytes + first : NULL;
}

static bool open_store(const struct state *state, size_t kind, size_t slots,
                       struct packing_room *room, struct packing *packing)
{
    struct contact_store *store = &packing->stores[kind];
    struct network *net = &store->network;
    *store = state->stores[kind];
    net->point_stride = slots;
    net->slots = slots * store->points;
    net->storage = take(room, state_bytes(state, store->loops->storage_reals(net->slots)));
    net->ends = (const uint32_t *)(packing->ends[kind] = take(room, slots * sizeof(struct ends)));
    packing->origins[kind] = take(room, slots * sizeof(uint32_t));
    packing->kept[kind] = take(room, state_bytes(state, net->slots * body_reals(state)));
    packing->kinds |= 1u << kind;
    return packing->kept[kind]; /* once the room refuses, it goes on refusing */
}

static void give_slots(const struct state *state, struct span cluster, struct packing *packing)
{
    const struct clusters *all = &state->clusters;
    uint32_t begin[MOST_KINDS] = {0}, next[MOST_KINDS] = {0};
    for (size_t place = cluster.begin; place < cluster.end;) {
        for (size_t end = end_of_colour(all, place, cluster.end); place < end; place++) {
            const uint32_t slot = packing->slots[place - cluster.begin] = next[all->kinds[place]]++;
            packing->origins[all->kinds[place]][slot] = all->slots[place];
        }
        EACH_KIND (kind, packing->kinds) {
            if (next[kind] == begin[kind])
                continue;
            struct batch *batch = &packing->batches[packing->batch_count++];
            *batch = padded_batch(&state->plan, begin[kind], next[kind]);
            batch->kind = (uint8_t)kind;
            for (size_t slot = batch->padding; slot < batch->end; slot++)
                packing->origins[kind][slot] = packing->origins[kind][slot - 1];
            begin[kind] = next[kind] = batch->end;
        }
    }
}

static void copy_contacts(const struct state *state, const struct packing *packing, bool back)
{
    EACH_KIND (kind, packing->kinds) {
        const struct contact_store *store = &packing->stores[kind];
        store->loops->copy_contacts(&state->stores[kind].network, packing->origins[kind],
                                    &store->network, back);
    }
}

bool pack_cluster(const struct state *state, struct span cluster, struct packing_room *room,
                  struct packing *packing)
{
    const size_t contacts = cluster.end - cluster.begin;
    if (state->plan.lanes == 1 || contacts < state->plan.lanes)
        return false;
    size_t slots[MOST_KINDS] = {0}, all_slots = 0;
    const size_t batches = count_slots(state, cluster, slots);
    EACH_KIND (kind, state->plan.kinds)
        all_slots += slots[kind];
    if (all_slots > 2 * contacts)
        return false;
    packing->kinds = 0;
    packing->batch_count = 0;
    packing->slots = take(room, contacts * sizeof *packing->slots);
    packing->batches = take(room, batches * sizeof *packing->batches);
    EACH_KIND (kind, state->plan.kinds)
        if (slots[kind] > 0 && !open_store(state, kind, slots[kind], room, packing))
            return false;
    give_slots(state, cluster, packing);
    EACH_KIND (kind, packing->kinds) {
        const struct ends *ends = state->plan.ends + state->stores[kind].first_slot;
        for (size_t slot = 0; slot < slots[kind]; slot++)
            packing->ends[kind][slot] = ends[packing->origins[kind][slot]];
    }
    copy_contacts(state, packing, false);
    return true;
}

const struct packing *pack_in_room(const struct state *state, struct span cluster,
                                   struct packing_room *room)
{
    struct packing packing,
        *kept = pack_cluster(state, cluster, room, &packing) ? take(room, sizeof packing) : NULL;
    if (kept)
        *kept = packing;
    return kept;
}

void unpack_cluster(const struct state *state, const struct packing *packing)
{
    copy_contacts(state, packing, true);
}
