/* The keys of the ordering "hashed", which docs/law.md defines. They put the contacts in an order
 * that follows from their bodies' ids, while the plan keeps them where the caller has them. */
#ifndef CAROM_LIB_PLAN_KEYS_H
#define CAROM_LIB_PLAN_KEYS_H

#include "plan.h"

/* A contact's key, above its index. */
typedef uint64_t keyed;

/* Of a plan whose `ids` are set. False if out of memory. */
bool plan_hash_bodies(struct plan *plan);

/* Sorts a range of a list of contacts, or of all of them if `list` is null. Contacts between the
 * same two bodies keep the order of their indices, and if those are not consecutive, it sets
 * `has_strays`. The result lies in `room`, which holds twice the count. */
const keyed *sort_by_key(const struct plan *plan, const uint32_t *list, struct range range,
                         keyed *room, bool *has_strays);

/* Takes a list of contacts that rises, and leaves it in the ordering's own order. */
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
