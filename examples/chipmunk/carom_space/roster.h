/* Chipmunk's objects have no room for a handle, and it does not say when they go. So a roster finds
 * them by address, and removes from the solver those that a step did not meet. */
#ifndef CAROM_SPACE_ROSTER_H
#define CAROM_SPACE_ROSTER_H

#include <carom.h>
#include <chipmunk/chipmunk_private.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* A body or an arbiter, which may have been freed unless this step has met it. */
struct entry {
    void *object;
    carom_handle handle; /* 0 until it is added */
    bool is_met, is_fixed, bounces;
    union {
        struct {
            cpVect v;
            cpFloat w;
        }; /* a body's, before this step's forces */
        struct {
            carom_handle a, b;
        }; /* a manifold's bodies */
    };
};

/* The entries keep the order of their arrival, so that no address can change a bit. */
struct roster {
    struct entry *entries;
    size_t count, room;
    uint32_t *slots; /* a hash table of twice the room, with 1 more than each entry's index */
};

/* A body that becomes fixed or moving must be added anew, so it counts as another. */
static inline uint32_t *slot_of(const struct roster *roster, const void *object, bool is_fixed)
{
    const uint64_t hash = (uint64_t)(uintptr_t)object * 0x9e3779b97f4a7c15u >> 32;
    for (size_t k = hash * roster->room >> 31;; k++) {
        uint32_t *slot = &roster->slots[k & (2 * roster->room - 1)];
        const struct entry *entry = *slot ? &roster->entries[*slot - 1] : NULL;
        if (!entry || (entry->object == object && entry->is_fixed == is_fixed))
            return slot;
    }
}

static void keep_first(struct roster *roster, size_t count)
{
    roster->count = count;
    memset(roster->slots, 0, 2 * roster->room * sizeof *roster->slots);
    for (uint32_t k = 0; k < count; k++)
        *slot_of(roster, roster->entries[k].object, roster->entries[k].is_fixed) = k + 1;
}

static bool make_room(struct roster *roster, size_t more)
{
    size_t room = roster->room ? roster->room : 16;
    while (room < roster->count + more)
        room *= 2;
    if (room == roster->room)
        return true;
    struct entry *entries =
        realloc(roster->entries, room * (sizeof *entries + 2 * sizeof(uint32_t)));
    if (!entries)
        return false;
    *roster = (struct roster){entries, roster->count, room, (uint32_t *)(entries + room)};
    keep_first(roster, roster->count);
    return true;
}

static inline struct entry *enrol(struct roster *roster, void *object, bool is_fixed)
{
    uint32_t *slot = slot_of(roster, object, is_fixed);
    if (!*slot) {
        roster->entries[roster->count++] = (struct entry){.object = object, .is_fixed = is_fixed};
        *slot = (uint32_t)roster->count;
    }
    return &roster->entries[*slot - 1];
}

/* Leaves those that this step has met, to be met again in the next. The solver may be null. */
static void dismiss_the_rest(struct roster *roster, carom_solver *solver)
{
    size_t kept = 0;
    for (size_t k = 0; k < roster->count; k++) {
        struct entry *entry = &roster->entries[k];
        if (!entry->is_met && solver)
            carom_remove(solver, entry->handle);
        if (entry->is_met && kept++ < k)
            roster->entries[kept - 1] = *entry;
    }
    for (size_t k = 0; k < kept; k++)
        roster->entries[k].is_met = false;
    if (kept < roster->count)
        keep_first(roster, kept);
}

#endif
