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

struct step_contact *contact_list_add(struct contact_list *list, struct pair pair,
                                      const struct contact_point *point, struct clearance clearance,
                                      double separation, struct failure *failure)
{
    if (!reserve(list, list->count + 1, failure))
        return NULL;
    struct step_contact *contact = &list->rows[list->count++];
    *contact = (struct step_contact){pair, .point = *point, .clearance = clearance,
                                     .separation = separation};
    return contact;
}

void contact_list_compact(struct contact_list *list)
{
    size_t kept = 0;
    for (size_t row = 0; row < list->count; row++)
        if (!list->rows[row].dropped && kept++ != row)
            list->rows[kept - 1] = list->rows[row];
    list->count = kept;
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

void contact_list_warm_start(struct contact_list *list, const struct set *set)
{
    const struct space *space = set_space(set);
    const bool general = reals_present(set->contact[CONTACT_RAX]);
    struct reals anchor[MOST_AXES] = {NO_REALS}; /* what tells apart the contacts of one pair */
    for (size_t k = 0; k < space->dimensions; k++)
        anchor[k] = set->contact[general ? space->arm_a[k] : space->normal[k]];
    struct step_contact *rows = list->rows;
    for (size_t row = 0, first = 0; row < set->contacts; row++) {
        if (!(set_contact_value(set, CONTACT_JN, row) > 0))
            continue;
        const uint64_t key = pair_key(set->a[row], set->b[row]);
        while (first < list->count && pair_key(rows[first].pair.a, rows[first].pair.b) < key)
            first++;
        struct step_contact *nearest = NULL;
        double least = INFINITY;
        for (size_t k = first; k < list->count && pair_key(rows[k].pair.a, rows[k].pair.b) == key;
             k++) {
            const struct vector moved =
                minus(general ? rows[k].point.arm_a : rows[k].point.normal, vector_at(anchor, row));
            if (dot(moved, moved) < least) {
                least = dot(moved, moved);
                nearest = &rows[k];
            }
        }
        if (!nearest)
            continue;
        for (size_t k = 0; k < space->impulses; k++)
            nearest->impulse[k] = set_round(
                set, nearest->impulse[k] + set_contact_value(set, warm_column(space, k), row));
        nearest->was_loaded = true;
    }
}

/* A wall that cannot turn needs no arm, so discs or spheres in a box keep the leaner form. */
bool needs_arms(const struct set *set)
{
    if (set->space == SPACE_3D && set->outline == OUTLINE_BOXES) /* they may have tensors */
        return true;
    EACH_COLUMN (k, geometry_of(set)->flat_columns)
        for (size_t body = 0; set->shape[k] && body < set->bodies; body++)
            if (set->shape[k][body] != 0 && (set_body_value(set, BODY_INV_INERTIA, body) > 0 ||
                                             taxicab_norm(motion_of(set, body).omega) != 0))
                return true;
    return false;
}

bool clear_contacts(struct set *set, size_t room, column_mask columns, struct failure *failure)
{
    const column_mask arms = needs_arms(set) ? ARM_COLUMNS : ROUND_COLUMNS;
    set_drop_contact_columns(set, (ARM_COLUMNS | ROUND_COLUMNS) & ~arms);
    set->contacts = 0;
    return set_reserve_contacts(
               set, room, (NORMAL_COLUMNS | arms | columns) & set_space(set)->contact_columns) ||
           FAIL(failure, "out of memory for %zu contacts", room);
}

/* Into a column that may be absent. A -0 becomes 0. */
static inline void put(const struct reals *column, size_t row, double value)
{
    if (column->singles)
        column->singles[row] = (float)value + 0.0f;
    else if (column->doubles)
        column->doubles[row] = value + 0.0;
}

void record_contact(struct set *set, uint32_t a, uint32_t b, const struct contact_point *point)
{
    const struct reals *column = set->contact;
    const size_t row = set->contacts++;
    set->a[row] = a;
    set->b[row] = b;
    put(&column[CONTACT_NX], row, point->normal.x);
    put(&column[CONTACT_NY], row, point->normal.y);
    put(&column[CONTACT_NZ], row, point->normal.z);
    if (reals_present(column[CONTACT_RA])) {
        put(&column[CONTACT_RA], row, point->ra);
        put(&column[CONTACT_RB], row, point->rb);
        return;
    }
    put(&column[CONTACT_RAX], row, point->arm_a.x);
    put(&column[CONTACT_RAY], row, point->arm_a.y);
    put(&column[CONTACT_RAZ], row, point->arm_a.z);
    put(&column[CONTACT_RBX], row, point->arm_b.x);
    put(&column[CONTACT_RBY], row, point->arm_b.y);
    put(&column[CONTACT_RBZ], row, point->arm_b.z);
}

struct contact_point as_recorded(const struct set *set, const struct contact_point *point,
                                 bool as_arms)
{
    struct contact_point kept = {.normal = rounded_for(set, point->normal)};
    if (as_arms) {
        kept.arm_a = rounded_for(set, point->arm_a);
        kept.arm_b = rounded_for(set, point->arm_b);
    } else {
        kept.ra = set_round(set, point->ra);
        kept.rb = set_round(set, point->rb);
    }
    return kept;
}

struct contact_point recorded_contact(const struct set *set, size_t row)
{
    double values[3][MOST_AXES];
    for (size_t k = 0; k < MOST_AXES; k++) { /* in 2D the last columns are absent, and so 0 */
        values[0][k] = set_contact_value(set, space_3d.normal[k], row);
        values[1][k] = set_contact_value(set, space_3d.arm_a[k], row);
        values[2][k] = set_contact_value(set, space_3d.arm_b[k], row);
    }
    return (struct contact_point){vector_from(values[0]), vector_from(values[1]),
                                  vector_from(values[2]), set_contact_value(set, CONTACT_RA, row),
                                  .rb = set_contact_value(set, CONTACT_RB, row)};
}
