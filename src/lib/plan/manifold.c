/* Joins neighbouring rows into manifolds, which the rest of the planner takes for contacts. */
#include "manifold.h"

#include "buffers.h"

bool plan_reserve_joined(struct plan *plan, struct joining joining)
{
    plan->joining = joining;
    return (plan->joined = RESERVE(plan, BUFFER_JOINED, uint8_t, plan->rows + 1, "the manifolds"));
}

static bool may_join(const struct plan *plan, size_t row)
{
    const uint8_t *given = plan->given_kind;
    return !given || (given[row] == plan->joining.row_kind && given[row - 1] == given[row]);
}

bool plan_splits_pair(const struct plan *plan, size_t row)
{
    return !plan->joined[row] && plan->joined[row - 1] + 1u < plan->joining.points &&
           plan->row_a[row] == plan->row_a[row - 1] && plan->row_b[row] == plan->row_b[row - 1] &&
           may_join(plan, row);
}

bool plan_join_rows(struct plan *plan)
{
    const size_t rows = plan->rows, points = plan->joining.points;
    uint32_t *a = RESERVE(plan, BUFFER_MANIFOLDS, uint32_t, (2 + points) * rows, "the manifolds");
    if (!a)
        return false;
    uint32_t *b = a + rows;
    const uint32_t *row_a = plan->row_a, *row_b = plan->row_b;
    uint8_t *joined = plan->joined;
    size_t count = 0, manifolds = 0;
    joined[rows] = 0;
    for (size_t row = 0; row < rows; count++) {
        a[count] = row_a[row];
        b[count] = row_b[row];
        joined[row++] = 0; /* a point too many starts a new manifold */
        uint8_t point = 1;
        while (point < points && joined[row] && may_join(plan, row))
            joined[row++] = point++;
        manifolds += point > 1;
        if (point < points && row < rows && row_a[row] == a[count] && row_b[row] == b[count])
            plan->has_split_pairs = true;
    }
    if (manifolds == 0)
        return true;
    plan->manifolds = manifolds;
    plan->contacts = count;
    plan->a = a;
    plan->b = b;
    plan->slot = b + rows;
    plan->vacant_slots = plan->slot + rows;
    return true;
}

void plan_place_rows(struct plan *plan)
{
    const struct joining joining = plan->joining;
    const uint32_t stride = plan->kind_slots[joining.contact_kind].count, *slot = plan->slot;
    const uint8_t *joined = plan->joined, *kind = plan->contact_kind;
    uint32_t *row_slot = plan->row_slot, *vacant = plan->vacant_slots;
    for (size_t k = 0, row = 0, contacts = plan->contacts; k < contacts; k++) {
        const size_t points = !kind || kind[k] == joining.contact_kind ? joining.points : 1;
        row_slot[row++] = slot[k];
        for (uint32_t point = 1; point < points; point++)
            *(joined[row] ? &row_slot[row++] : vacant++) = slot[k] + point * stride;
    }
    plan->vacancies = (size_t)(vacant - plan->vacant_slots);
}
