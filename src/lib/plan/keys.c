#include "keys.h"

#include "buffers.h"

#include <string.h>

/* The top half of Steele, Lea and Flood's SplitMix64. */
static inline uint32_t hash_of(uint64_t x)
{
    x += 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    return (uint32_t)((x ^ x >> 27) * 0x94d049bb133111ebu >> 32);
}

static bool hash_bodies(struct range bodies, void *context)
{
    const struct plan *plan = context;
    const uint64_t *ids = plan->ids;
    const uint8_t *fixed = plan->fixed;
    uint32_t *hashes = plan->hashes;
    for (size_t body = bodies.begin; body < bodies.end; body++)
        hashes[body] = fixed[body] ? 0 : hash_of(ids ? ids[body] : body);
    return true;
}

bool plan_hash_bodies(struct plan *plan)
{
    plan->hashes = RESERVE(plan, BUFFER_HASHES, uint32_t, plan_world(plan) + 1, "the keys");
    /* Threads round their shares up. What a large buffer does not use costs nothing. */
    plan->sorting_room =
        RESERVE(plan, BUFFER_SORTING, keyed,
                2 * (plan->rows + (size_t)dispatcher_parts(plan->dispatcher)), "the keys");
    if (!plan->hashes || !plan->sorting_room)
        return false;
    plan->hashes[plan_world(plan)] = 0;
    return dispatch_range(plan->dispatcher, plan->bodies, PIECE_CONTACTS, hash_bodies, plan);
}

static uint64_t id_of(const struct plan *plan, uint32_t body)
{
    return body == plan_world(plan) ? UINT64_MAX : plan->ids ? plan->ids[body] : body;
}

static inline bool precedes(const struct plan *plan, keyed one, keyed other)
{
    if ((one ^ other) >> 32)
        return one < other;
    const uint32_t a = plan->a[(uint32_t)one], other_a = plan->a[(uint32_t)other],
                   b = plan->b[(uint32_t)one], other_b = plan->b[(uint32_t)other];
    if (id_of(plan, a) != id_of(plan, other_a))
        return id_of(plan, a) < id_of(plan, other_a);
    if (id_of(plan, b) != id_of(plan, other_b))
        return id_of(plan, b) < id_of(plan, other_b);
    return a != other_a ? a < other_a : b != other_b ? b < other_b : one < other;
}

/* Of items whose top bits agree. Returns whether they hold strays. */
static bool sort_run(const struct plan *plan, keyed *items, size_t count)
{
    SORT_IN_PLACE(keyed, items, count, precedes, plan);
    bool has_strays = false;
    for (size_t k = 1; k < count; k++) {
        const uint32_t one = (uint32_t)items[k - 1], other = (uint32_t)items[k];
        has_strays |= (items[k - 1] ^ items[k]) >> 32 == 0 && other != one + 1 &&
                      plan->a[one] == plan->a[other] && plan->b[one] == plan->b[other];
    }
    return has_strays;
}

enum { MOST_DIGIT_BITS = 10, MOST_DIGITS = 3, SPARE_BITS = 4 };

/* A radix sort on enough of the top bits that few keys tie in them. */
__attribute__((always_inline)) static inline keyed *sort_digits(const struct plan *plan,
                                                                const uint32_t *list,
                                                                struct range range, keyed *from,
                                                                unsigned digits, unsigned bits)
{
    const size_t count = range.end - range.begin, values = (size_t)1 << bits;
    const uint32_t *a = plan->a, *b = plan->b, *hashes = plan->hashes;
    uint32_t places[MOST_DIGITS][1 << MOST_DIGIT_BITS];
    for (unsigned digit = 0; digit < digits; digit++)
        memset(places[digit], 0, values * sizeof **places);
    for (size_t k = 0; k < count; k++) {
        const uint32_t contact = list ? list[range.begin + k] : (uint32_t)(range.begin + k),
                       key = hash_of((uint64_t)hashes[a[contact]] << 32 | hashes[b[contact]]);
        from[k] = (keyed)key << 32 | contact;
        for (unsigned digit = 0; digit < digits; digit++)
            places[digit][key >> (32 - (digit + 1) * bits) & (values - 1)]++;
    }
    keyed *to = from + count;
    for (unsigned digit = digits; digit-- > 0;) {
        uint32_t *place = places[digit];
        for (uint32_t value = 0, total = 0; value < values; value++) {
            total += place[value];
            place[value] = total - place[value];
        }
        const unsigned shift = 64 - (digit + 1) * bits;
        for (size_t k = 0; k < count; k++)
            to[place[from[k] >> shift & (values - 1)]++] = from[k];
        keyed *const sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

const keyed *sort_by_key(const struct plan *plan, const uint32_t *list, struct range range,
                         keyed *room, bool *has_strays)
{
    const size_t count = range.end - range.begin;
    const unsigned wanted = 64 - (unsigned)__builtin_clzll(count | 1) + SPARE_BITS,
                   digits = wanted > 2 * MOST_DIGIT_BITS + 2 ? 3 : 2,
                   even = (wanted + digits - 1) / digits,
                   bits = even < MOST_DIGIT_BITS ? even : MOST_DIGIT_BITS;
    keyed *items = digits == 2 ? sort_digits(plan, list, range, room, 2, bits)
                               : sort_digits(plan, list, range, room, 3, bits);
    const keyed least_apart = (keyed)1 << (64 - digits * bits);
    for (size_t end = 1; end < count; end++) {
        if (__builtin_expect((items[end] ^ items[end - 1]) >= least_apart, 1))
            continue;
        const size_t begin = end - 1;
        while (end < count && (items[end] ^ items[begin]) < least_apart)
            end++;
        *has_strays |= sort_run(plan, items + begin, end - begin);
    }
    return items;
}

void plan_sort_contacts(const struct plan *plan, uint32_t *list, size_t count)
{
    if (!plan->hashes || count < 2)
        return;
    const keyed *items =
        sort_by_key(plan, list, (struct range){0, count}, plan->sorting_room, &(bool){false});
    for (size_t k = 0; k < count; k++)
        list[k] = (uint32_t)items[k];
}

bool plan_reserve_ids(struct plan *plan)
{
    return (plan->ids = RESERVE(plan, BUFFER_LABELS, uint64_t, plan->bodies, "the bodies' ids"));
}
