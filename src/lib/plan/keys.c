#include "keys.h"

#include "buffers.h"

#include <string.h>

static bool hash_bodies(struct range bodies, void *context)
{
    const struct plan *plan = context;
    const uint64_t *ids = plan->ids;
    const uint8_t *fixed = plan->fixed;
    uint32_t *hashes = plan->hashes;
    for (size_t body = bodies.begin; body < bodies.end; body++)
        hashes[body] = fixed[body] ? 0 : key_hash(ids ? ids[body] : body);
    return true;
}

bool plan_hash_bodies(struct plan *plan)
{
    plan->hashes = RESERVE(plan, BUFFER_HASHES, uint32_t, plan_world(plan) + 1, "the keys");
    if (!plan->hashes)
        return false;
    plan->hashes[plan_world(plan)] = 0;
    return dispatch_range(plan->dispatcher, plan->bodies, PIECE_CONTACTS, hash_bodies, plan);
}

static inline uint32_t key_of(const uint32_t *hashes, uint32_t a, uint32_t b)
{
    return key_hash((uint64_t)hashes[a] << 32 | hashes[b]);
}

struct whole_key plan_key_of(const struct plan *plan, size_t contact)
{
    const uint32_t a = plan->a[contact], b = plan->b[contact];
    return (struct whole_key){key_of(plan->hashes, a, b), plan_id_of(plan, a), plan_id_of(plan, b)};
}

static inline bool precedes(const struct plan *plan, struct keyed one, struct keyed other)
{
    if (one.key != other.key)
        return one.key < other.key;
    const struct whole_key first = {0, plan_id_of(plan, one.a), plan_id_of(plan, one.b)},
                           second = {0, plan_id_of(plan, other.a), plan_id_of(plan, other.b)};
    if (first.a != second.a || first.b != second.b)
        return key_precedes(first, second);
    return one.a != other.a   ? one.a < other.a
           : one.b != other.b ? one.b < other.b
                              : one.contact < other.contact;
}

/* These two return whether they found strays. */
static bool sort_few(const struct plan *plan, struct keyed *items, size_t count)
{
    SORT_IN_PLACE(struct keyed, items, count, precedes, plan);
    bool has_strays = false;
    for (size_t k = 1; k < count; k++)
        has_strays |= items[k].a == items[k - 1].a && items[k].b == items[k - 1].b &&
                      items[k].contact != items[k - 1].contact + 1;
    return has_strays;
}

static inline void sizes_to_places(uint32_t *places, size_t count)
{
    for (uint32_t k = 0, total = 0; k < count; k++) {
        total += places[k];
        places[k] = total - places[k];
    }
}

enum { FEW = 24, BUCKET = 1024, MOST_BUCKET_BITS = 10 };

/* Of keys that agree above the 16 bits from `shift`. After two passes on those, few still tie. */
static bool sort_bucket(const struct plan *plan, struct keyed *items, size_t count, unsigned shift,
                        struct keyed *spare)
{
    if (count <= FEW)
        return sort_few(plan, items, count);
    uint32_t low[256] = {0}, high[256] = {0};
    for (size_t k = 0; k < count; k++) {
        const uint32_t bits = items[k].key >> shift;
        low[bits & 255]++;
        high[bits >> 8 & 255]++;
    }
    sizes_to_places(low, 256);
    sizes_to_places(high, 256);
    for (size_t k = 0; k < count; k++)
        spare[low[items[k].key >> shift & 255]++] = items[k];
    for (size_t k = 0; k < count; k++)
        items[high[spare[k].key >> (shift + 8) & 255]++] = spare[k];
    bool has_strays = false;
    const uint32_t apart = 1u << shift;
    for (size_t end = 1; end < count; end++) {
        if (__builtin_expect((items[end].key ^ items[end - 1].key) >= apart, 1))
            continue;
        const size_t begin = end - 1;
        while (end < count && (items[end].key ^ items[begin].key) < apart)
            end++;
        has_strays |= sort_few(plan, items + begin, end - begin);
    }
    return has_strays;
}

/* The keys' top bits cut the contacts into buckets that fit the first cache. It was slower to sort
 * only those in a bucket that share a body, for finding them misses the cache. */
struct sorting {
    const struct plan *plan;
    const uint32_t *list;
    size_t first, count;
    struct keyed *items, *spare; /* which holds the keys at first */
    unsigned bits;
    uint32_t *ends; /* of the buckets */
    atomic_bool has_strays;
};

static bool make_keys(struct range range, void *context)
{
    const struct sorting *sorting = context;
    const uint32_t *a = sorting->plan->a, *b = sorting->plan->b, *hashes = sorting->plan->hashes,
                   *list = sorting->list;
    uint32_t *keys = (uint32_t *)sorting->spare;
    for (size_t k = range.begin, first = sorting->first; k < range.end; k++) {
        const size_t contact = list ? list[first + k] : first + k;
        keys[k] = key_of(hashes, a[contact], b[contact]);
    }
    return true;
}

static void fill_buckets(const struct sorting *sorting)
{
    const size_t first = sorting->first, count = sorting->count, shift = 32 - sorting->bits;
    const uint32_t *a = sorting->plan->a, *b = sorting->plan->b, *list = sorting->list,
                   *keys = (const uint32_t *)sorting->spare;
    uint32_t *places = sorting->ends;
    struct keyed *items = sorting->items;
    memset(places, 0, sizeof *places << sorting->bits);
    for (size_t k = 0; k < count; k++)
        places[(uint64_t)keys[k] >> shift]++;
    sizes_to_places(places, (size_t)1 << sorting->bits);
    for (size_t k = 0; k < count; k++) {
        const uint32_t contact = list ? list[first + k] : (uint32_t)(first + k), key = keys[k];
        struct keyed *item = items + places[(uint64_t)key >> shift]++;
        *item = (struct keyed){key, contact, a[contact], b[contact]};
        /* No prefetcher follows so many streams. */
        __builtin_prefetch(item + CACHE_LINE / sizeof *item, 1);
    }
}

static bool sort_buckets(struct range buckets, void *context)
{
    struct sorting *sorting = context;
    size_t begin = buckets.begin > 0 ? sorting->ends[buckets.begin - 1] : 0;
    struct keyed *spare = sorting->spare + begin;
    for (size_t bucket = buckets.begin; bucket < buckets.end; begin = sorting->ends[bucket++])
        if (sort_bucket(sorting->plan, sorting->items + begin, sorting->ends[bucket] - begin,
                        16 - sorting->bits, spare))
            atomic_store_explicit(&sorting->has_strays, true, memory_order_relaxed);
    return true;
}

static bool share_out(struct dispatcher *dispatcher, size_t count, size_t grain, range_job *job,
                      struct sorting *sorting)
{
    return dispatcher ? dispatch_range(dispatcher, count, grain, job, sorting)
                      : job((struct range){0, count}, sorting);
}

bool sort_by_key(const struct plan *plan, const uint32_t *list, struct range range,
                 struct keyed *room, struct dispatcher *dispatcher)
{
    const size_t count = range.end - range.begin;
    uint32_t ends[1 << MOST_BUCKET_BITS];
    struct sorting sorting = {plan, list, range.begin, count, room, room + count, 0, ends, false};
    while (sorting.bits < MOST_BUCKET_BITS && count >> sorting.bits > BUCKET)
        sorting.bits++;
    share_out(dispatcher, count, PIECE_CONTACTS, make_keys, &sorting);
    fill_buckets(&sorting);
    share_out(dispatcher, (size_t)1 << sorting.bits, PIECE_CONTACTS / BUCKET, sort_buckets,
              &sorting);
    return sorting.has_strays;
}

bool plan_reserve_sorting(struct plan *plan, size_t contacts)
{
    return (plan->sorting_room =
                RESERVE(plan, BUFFER_SORTING, struct keyed, 2 * contacts + FEW, "the keys"));
}

void plan_sort_contacts(const struct plan *plan, uint32_t *list, size_t count)
{
    struct keyed *items = plan->sorting_room;
    if (!plan->hashes || count < 2)
        return;
    sort_by_key(plan, list, (struct range){0, count}, items, NULL);
    for (size_t k = 0; k < count; k++)
        list[k] = items[k].contact;
}

bool plan_reserve_ids(struct plan *plan)
{
    return (plan->ids = RESERVE(plan, BUFFER_LABELS, uint64_t, plan->bodies, "the bodies' ids"));
}
