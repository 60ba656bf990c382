#include "plan_check.h"

#include <stdlib.h>

struct plan_check {
    const struct set *set;
    uint32_t *contact_in; /* each slot's contact, plus 1 */
    uint32_t *latest_on;  /* each body's latest slot, plus 1 */
    struct finding *finding;
};

static void find_conflict(const struct plan_check *checker, struct range batch)
{
    const struct set *set = checker->set;
    for (uint32_t slot = (uint32_t)batch.begin;
         slot < batch.end && checker->finding->mark == MARK_PASS; slot++) {
        if (checker->contact_in[slot] == 0)
            continue;
        const size_t row = checker->contact_in[slot] - 1, ends[] = {set->a[row], set->b[row]};
        for (size_t k = 0; k < 2; k++) {
            uint32_t *latest = &checker->latest_on[ends[k]];
            if (*latest > batch.begin && *latest <= slot && !set_is_fixed(set, ends[k]))
                finding_fail(
                    checker->finding, row,
                    "the plan puts it in one batch with contact %u, and both move body %zu",
                    checker->contact_in[*latest - 1] - 1, ends[k]);
            *latest = slot + 1;
        }
    }
}

static void check_rows(const struct plan_check *checker, const int8_t *colour,
                       const struct planned_row *rows, size_t slots)
{
    struct finding *finding = checker->finding;
    for (size_t row = 0; row < checker->set->contacts && finding->mark == MARK_PASS; row++) {
        const struct planned_row own = rows[row];
        const int planned = own.colour == OVERFLOW_COLOUR ? REFERENCE_OVERFLOW : own.colour;
        if (planned != colour[row])
            finding_fail(finding, row, "the plan gives it colour %d, not %d", planned, colour[row]);
        else if (own.point > 0 && own.slot != rows[row - 1].slot)
            finding_fail(finding, row, "the plan parts it from its manifold");
        else if (own.point > 0)
            continue;
        else if (own.slot >= slots || checker->contact_in[own.slot] != 0)
            finding_fail(finding, row, "the plan gives it no slot of its own");
        else
            checker->contact_in[own.slot] = (uint32_t)row + 1;
    }
}

bool check_plan_batches(const struct set *set, const int8_t *colour, const carom_solver *solver,
                        struct finding *finding)
{
    struct planned_row *rows = calloc(set->contacts + 1, sizeof *rows);
    const size_t slots = rows ? solver_planned_rows(solver, rows) : 0;
    struct plan_check checker = {set, calloc(slots + 1, sizeof(uint32_t)),
                                 calloc(set->bodies + 1, sizeof(uint32_t)), finding};
    const bool have_memory = rows && checker.contact_in && checker.latest_on;
    finding_pass(finding);
    if (have_memory)
        check_rows(&checker, colour, rows, slots);
    struct range batch;
    for (size_t k = 0; have_memory && solver_batch(solver, k, &batch); k++)
        find_conflict(&checker, batch);
    free(rows);
    free(checker.contact_in);
    free(checker.latest_on);
    return have_memory;
}
