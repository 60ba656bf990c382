/* Joins neighbouring rows into manifolds, which the rest of the planner takes for contacts. */
#include "manifold.h"

#include "buffers.h"

bool plan_reserve_joined(struct plan *plan, struct joining joining)
{
    plan->joining = joining;
    return (plan->joined = RESERVE(plan, BUFFER_JOINED, uint8_t, plan->rows + 1, "the manifolds"));
}

bool plan_splits_pair(const struct plan *plan, size_t row)
{
    const uint8_t *given = plan->given_kind;
    return !plan->joined[row] && plan->joined[row - 1] + 1u < plan->joining.points &&
           plan->row_a[row] == plan->row_a[row - 1] && plan->row_b[row] == plan->row_b[row - 1] &&
           (!given || (given[row] == plan->joining.row_kind && given[row - 1] == given[row]));
}

/* Returns the count of contacts. The usual case is compiled apart. */
static inline size_t join(struct plan *plan, uint32_t *a, uint32_t *b, size_t points)
{
    const size_t rows = plan->rows;
    const uint32_t *row_a = plan->row_a, *row_b = plan->row_b;
    uint8_t *joined = plan->joined;
    size_t count = 0, lone = 0;
    for (size_t row = 0; row < rows; count++) {
        a[count] = row_a[row];
        b[count] = row_b[row];
        joined[row++] = 0; /* a point too many starts a new manifold */
        size_t point = 1;
        for (; point < points && joined[row]; point++, row++)
            if (point > 1)
                joined[row] = (uint8_t)point;
        if (point == points)
            continue;
        lone += point == 1;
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
    uint8_t *restrict joined = plan->joined;
    const uint8_t *given = plan->given_kind, kind = (uint8_t)plan->joining.row_kind;
    for (size_t row = 1; given && row < rows; row++)
        joined[row] &= (given[row] == kind) & (given[row - 1] == kind);
    joined[rows] = 0;
    const size_t count = points == 2 ? join(plan, a, b, 2) : join(plan, a, b, points);
    if (count == rows)
        return true;
    plan->contacts = count;
    plan->a = a;
    plan->b = b;
    plan->slot = b + rows;
    plan->vacant_slots = plan->slot + rows;
    return true;
}

static inline void place_points(struct plan *plan, size_t points)
{
    const size_t manifold = plan->joining.contact_kind;
    const uint32_t stride = plan->kind_slots[manifold].count, *slot = plan->slot;
    const uint8_t *joined = plan->joined, *kind = plan->contact_kind;
    uint32_t *row_slot = plan->row_slot, *vacant = plan->vacant_slots;
    for (size_t k = 0, row = 0, contacts = plan->contacts; k < contacts; k++) {
        const uint32_t first = row_slot[row++] = slot[k];
        for (uint32_t point = 1; point < points; point++) {
            if (joined[row])
                row_slot[row++] = first + point * stride;
            else if (!kind || kind[k] == manifold)
                *vacant++ = first + point * stride;
        }
    }
    plan->vacancies = (size_t)(vacant - plan->vacant_slots);
}

void plan_place_rows(struct plan *plan)
{
    if (plan->joining.points == 2)
        place_points(plan, 2);
    else
        place_points(plan, plan->joining.points);
}
