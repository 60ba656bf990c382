/* Joins rows into manifolds, which the rest of the planner takes for contacts. */
#include "manifold.h"

#include "buffers.h"
#include "keys.h"

#include <string.h>

bool plan_reserve_joined(struct plan *plan)
{
    return (plan->joined = RESERVE(plan, BUFFER_JOINED, uint8_t, plan->rows + 1, "the manifolds"));
}

static inline bool rows_tie(const struct plan *plan, size_t one, size_t other)
{
    return (plan->row_a[one] == plan->row_a[other]) & (plan->row_b[one] == plan->row_b[other]);
}

static bool has_no_ties(struct range rows, void *context)
{
    const struct plan *plan = context;
    int found = 0;
    for (size_t row = rows.begin + (rows.begin == 0); row < rows.end; row++)
        found |= rows_tie(plan, row, row - 1);
    return !found;
}

static bool list_in_place(struct range rows, void *context)
{
    const struct plan *plan = context;
    const uint32_t *a = plan->row_a, *b = plan->row_b;
    uint32_t *restrict listed = plan->listed;
    uint8_t *restrict ties = plan->ties;
    for (size_t row = rows.begin; row < rows.end; row++)
        listed[row] = (uint32_t)row;
    for (size_t row = rows.begin + (rows.begin == 0); row < rows.end; row++)
        ties[row] = (a[row] == a[row - 1]) & (b[row] == b[row - 1]);
    return true;
}

/* Strays go to the first row that they tie with, which keeps what locality the caller's order has.
 */
static void gather_strays(struct plan *plan)
{
    const size_t rows = plan->rows;
    plan->a = plan->row_a;
    plan->b = plan->row_b;
    struct keyed *sorted = plan->sorting_room;
    sort_by_key(plan, NULL, (struct range){0, rows}, sorted, plan->dispatcher);
    uint32_t *next = plan->row_slot; /* the slots are not needed yet */
    uint8_t *is_listed = plan->joined;
    memset(next, 0, rows * sizeof *next);
    memset(is_listed, 0, rows);
    for (size_t k = 1; k < rows; k++)
        if (sorted[k].a == sorted[k - 1].a && sorted[k].b == sorted[k - 1].b)
            next[sorted[k - 1].contact] = sorted[k].contact;
    for (uint32_t first = 0, place = 0; first < rows; first++) {
        for (uint32_t row = first; !is_listed[row]; row = next[row]) { /* row 0 ends each chain */
            is_listed[row] = 1;
            plan->ties[place] = row != first;
            plan->listed[place++] = row;
        }
    }
}

bool plan_list_ties(struct plan *plan)
{
    const size_t rows = plan->rows;
    if (!plan->has_strays &&
        dispatch_range(plan->dispatcher, rows, PIECE_CONTACTS, has_no_ties, plan))
        return true;
    plan->listed = RESERVE(plan, BUFFER_LISTED, uint32_t, rows + rows / 4 + 1, "the manifolds");
    if (!plan->listed || !plan_reserve_joined(plan) ||
        (plan->has_strays && !plan_reserve_sorting(plan, rows)))
        return false;
    plan->ties = (uint8_t *)(plan->listed + rows);
    plan->ties[0] = plan->ties[rows] = 0;
    if (plan->has_strays)
        gather_strays(plan);
    else
        dispatch_range(plan->dispatcher, rows, PIECE_CONTACTS, list_in_place, plan);
    memset(plan->joined, 0, rows);
    return true;
}

bool plan_splits_pair(const struct plan *plan, size_t row)
{
    const uint8_t *given = plan->given_kind;
    return !plan->joined[row] && plan->joined[row - 1] + 1u < plan->joining.points &&
           rows_tie(plan, row, row - 1) &&
           (!plan->given_colour || plan->given_colour[row] == plan->given_colour[row - 1]) &&
           (!given || (given[row] == plan->joining.row_kind && given[row - 1] == given[row]));
}

/* Returns the count of contacts. The usual case is compiled apart. */
static inline size_t join(struct plan *plan, uint32_t *a, uint32_t *b, size_t points)
{
    const size_t rows = plan->rows;
    const uint32_t *row_a = plan->row_a, *row_b = plan->row_b;
    /* Without strays, sorting moved each row only among others with the same bodies. */
    const uint32_t *moved = plan->has_strays ? plan->listed : NULL;
    uint8_t *joined = plan->joined;
    size_t count = 0, lone = 0;
    for (size_t row = 0; row < rows; count++) {
        a[count] = row_a[moved ? moved[row] : row];
        b[count] = row_b[moved ? moved[row] : row];
        joined[row++] = 0; /* a point too many starts a new manifold */
        size_t point = 1;
        for (; point < points && joined[row]; point++, row++)
            if (point > 1)
                joined[row] = (uint8_t)point;
        lone += point == 1;
        if (point == points || plan->listed)
            continue;
        if (row < rows && row_a[row] == a[count] && row_b[row] == b[count])
            plan->has_split_pairs = true;
    }
    plan->manifolds = count - lone;
    return count;
}

bool plan_join_rows(struct plan *plan)
{
    const size_t rows = plan->rows, points = plan->joining.points;
    uint32_t *a = RESERVE(plan, BUFFER_MANIFOLDS, uint32_t, (2 + points) * rows, "the manifolds");
    if (!a)
        return false;
    uint32_t *b = a + rows;
    plan->joined[rows] = 0;
    const size_t count = points == 2 ? join(plan, a, b, 2) : join(plan, a, b, points);
    if (plan_contacts_are_rows(plan))
        return true;
    plan->contacts = count;
    plan->a = a;
    plan->b = b;
    plan->slot = b + rows;
    plan->vacant_slots = plan->slot + rows;
    return true;
}

static inline void place_points(struct plan *plan, size_t points, const uint32_t *listed)
{
    const size_t manifold = plan->joining.contact_kind;
    const uint32_t stride = plan->kind_slots[manifold].count, *slot = plan->slot;
    const uint8_t *joined = plan->joined, *kind = plan->contact_kind;
    uint32_t *row_slot = plan->row_slot, *vacant = plan->vacant_slots;
    for (size_t k = 0, row = 0, contacts = plan->contacts; k < contacts; k++) {
        const uint32_t first = row_slot[listed ? listed[row] : row] = slot[k];
        row++;
        for (uint32_t point = 1; point < points; point++) {
            if (joined[row])
                row_slot[listed ? listed[row++] : row++] = first + point * stride;
            else if (!kind || kind[k] == manifold)
                *vacant++ = first + point * stride;
        }
    }
    plan->vacancies = (size_t)(vacant - plan->vacant_slots);
}

void plan_place_rows(struct plan *plan)
{
    const size_t points = plan->manifolds > 0 ? plan->joining.points : 1;
    if (points == 2)
        place_points(plan, 2, plan->listed);
    else
        place_points(plan, points, plan->listed);
}
