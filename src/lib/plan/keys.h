/* The keys of the ordering "hashed", which docs/law.md defines. They put the contacts in an order
 * that follows from their bodies' ids, while the plan keeps them where the caller has them. */
#ifndef CAROM_LIB_PLAN_KEYS_H
#define CAROM_LIB_PLAN_KEYS_H

#include "plan.h"

struct keyed {
    uint32_t key, contact, a, b;
};

/* The top half of the last product in Steele, Lea and Flood's SplitMix64. */
static inline uint32_t key_hash(uint64_t x)
{
    x += 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    return (uint32_t)((x ^ x >> 27) * 0x94d049bb133111ebu >> 32);
}

static inline uint64_t plan_id_of(const struct plan *plan, uint32_t body)
{
    return body == plan_world(plan) ? UINT64_MAX : plan->ids ? plan->ids[body] : body;
}

/* A key in full, which means the same on every rank. */
struct whole_key {
    uint64_t key, a, b; /* the last two are ids */
};

static inline bool key_precedes(struct whole_key one, struct whole_key other)
{
    return one.key != other.key ? one.key < other.key
           : one.a != other.a   ? one.a < other.a
                                : one.b < other.b;
}

struct whole_key plan_key_of(const struct plan *plan, size_t contact);

/* Of a plan whose `ids` are set. False if out of memory. */
bool plan_hash_bodies(struct plan *plan);

/* The plan's `sorting_room`, for sorts of that many contacts in all. False if out of memory. */
bool plan_reserve_sorting(struct plan *plan, size_t contacts);

/* Sorts a range of a list of contacts, or of all of them if `list` is null, into `room`, which
 * holds twice their count. Those between the same two bodies keep the order of their indices.
 * Returns whether any such indices are not consecutive. Without a dispatcher, it runs on any one
 * thread. */
bool sort_by_key(const struct plan *plan, const uint32_t *list, struct range range,
                 struct keyed *room, struct dispatcher *dispatcher);

/* Takes a rising list of the overflow's contacts, and leaves it in the ordering's own order. */
void plan_sort_contacts(const struct plan *plan, uint32_t *list, size_t count);

/* Shell's sort, which needs no room and is an insertion sort for the usual few. */
#define SORT_IN_PLACE(type, items, count, precedes, context)                                       \
    do {                                                                                           \
        size_t gap_ = 1;                                                                           \
        while (gap_ < (count) / 9)                                                                 \
            gap_ = 3 * gap_ + 1;                                                                   \
        for (; gap_ > 0; gap_ /= 3) {                                                              \
            for (size_t next_ = gap_; next_ < (count); next_++) {                                  \
                const type item_ = (items)[next_];                                                 \
                size_t at_ = next_;                                                                \
                for (; at_ >= gap_ && precedes(context, item_, (items)[at_ - gap_]); at_ -= gap_)  \
                    (items)[at_] = (items)[at_ - gap_];                                            \
                (items)[at_] = item_;                                                              \
            }                                                                                      \
        }                                                                                          \
    } while (0)

#endif
