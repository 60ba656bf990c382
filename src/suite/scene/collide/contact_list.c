#include "contact_list.h"

#include <stdlib.h>

static bool reserve(struct contact_list *list, size_t count, struct failure *failure)
{
    if (count <= list->room)
        return true;
    const size_t room = count + count / 2 + 16;
    struct step_contact *grown = realloc(list->rows, room * sizeof *grown);
    if (!grown)
        return FAIL(failure, "out of memory for %zu contacts", count);
    list->rows = grown;
    list->room = room;
    return true;
}

bool contact_list_add(struct contact_list *list, const struct step_contact *contact,
                      struct failure *failure)
{
    if (!reserve(list, list->count + 1, failure))
        return false;
    list->rows[list->count++] = *contact;
    return true;
}

bool contact_list_merge(struct contact_list *list, const struct contact_list *others,
                        struct failure *failure)
{
    if (!reserve(list, list->count + others->count, failure))
        return false;
    for (size_t own = list->count, other = others->count; other > 0;) {
        struct step_contact *last = &list->rows[own + other - 1];
        if (own > 0 && compare_pairs(&list->rows[own - 1].pair, &others->rows[other - 1].pair) > 0)
            *last = list->rows[--own];
        else
            *last = others->rows[--other];
    }
    list->count += others->count;
    return true;
}

static uint64_t key_of(uint32_t a, uint32_t b)
{
    return (uint64_t)a << 32 | b;
}

void contact_list_warm_start(struct contact_list *list, const struct set *set)
{
    /* What tells apart the contacts of one pair. */
    const bool general = reals_present(set->contact[CONTACT_RAX]);
    struct reals anchor[DIMENSIONS], impulse[IMPULSE_VALUES], rolling[SPINS];
    EACH_AXIS (k)
        anchor[k] = set->contact[general ? SPACE.arm_a[k] : SPACE.normal[k]];
    for (size_t k = 0; k < IMPULSE_VALUES; k++)
        impulse[k] = set->contact[SPACE.impulse[k]];
    for (size_t k = 0; k < SPINS; k++)
        rolling[k] = set->contact[SPACE.rolling[k]];
    struct step_contact *rows = list->rows;
    for (size_t row = 0, first = 0; row < set->contacts; row++) {
        if (!(set_contact_value(set, CONTACT_JN, row) > 0))
            continue;
        const uint64_t key = key_of(set->a[row], set->b[row]);
        while (first < list->count && key_of(rows[first].pair.a, rows[first].pair.b) < key)
            first++;
        struct step_contact *nearest = NULL;
        double least = INFINITY;
        for (size_t k = first; k < list->count && key_of(rows[k].pair.a, rows[k].pair.b) == key;
             k++) {
            const struct point moved =
                minus(general ? rows[k].point.arm_a : rows[k].point.normal, point_at(anchor, row));
            if (dot(moved, moved) < least) {
                least = dot(moved, moved);
                nearest = &rows[k];
            }
        }
        if (!nearest)
            continue;
        for (size_t k = 0; k < IMPULSE_VALUES; k++)
            nearest->impulse[k] = set_round(set, nearest->impulse[k] + reals_at(impulse[k], row));
        for (size_t k = 0; k < SPINS; k++)
            nearest->rolling_impulse[k] =
                set_round(set, nearest->rolling_impulse[k] + reals_at(rolling[k], row));
        nearest->was_loaded = true;
    }
}
