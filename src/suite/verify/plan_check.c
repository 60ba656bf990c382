#include "plan_check.h"

#include <stdlib.h>

struct plan_check {
    const struct set *set;
    uint32_t *contact_in; /* each slot's contact, plus 1 */
    uint32_t *latest_on;  /* each body's latest slot, plus 1 */
    struct finding *finding;
};

static void find_conflict(const struct plan_check *checker, struct batch batch)
{
    const struct set *set = checker->set;
    for (uint32_t slot = batch.begin; slot < batch.end && checker->finding->mark == MARK_PASS;
         slot++) {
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

bool check_plan_batches(const struct set *set, const int8_t *colour, const struct plan *plan,
                        struct finding *finding)
{
    struct plan_check checker = {set, calloc(plan->slots + 1, sizeof(uint32_t)),
                                 calloc(set->bodies + 1, sizeof(uint32_t)), finding};
    const bool have_memory = checker.contact_in && checker.latest_on;
    finding_pass(finding);
    for (size_t row = 0, contact = 0;
         have_memory && row < set->contacts && finding->mark == MARK_PASS; row++) {
        const bool second_point = plan->manifolds > 0 && plan->joined[row];
        int planned = plan->mark[second_point ? contact - 1 : contact++] & MARK_COLOUR;
        planned = planned == OVERFLOW_COLOUR ? REFERENCE_OVERFLOW : planned;
        if (planned != colour[row])
            finding_fail(finding, row, "the plan gives it colour %d, not %d", planned, colour[row]);
        else if (second_point &&
                 plan->row_slot[row] !=
                     plan->row_slot[row - 1] + plan->kind_slots[plan->joining.contact_kind].count)
            finding_fail(finding, row, "the plan parts it from its manifold");
        else if (second_point)
            continue;
        else if (plan->row_slot[row] >= plan->slots || checker.contact_in[plan->row_slot[row]] != 0)
            finding_fail(finding, row, "the plan gives it no slot of its own");
        else
            checker.contact_in[plan->row_slot[row]] = (uint32_t)row + 1;
    }
    for (size_t k = 0; have_memory && k < plan->overflow_batches; k++)
        if (!plan->overflow[k].is_serial)
            find_conflict(&checker, plan->overflow[k].batch);
    for (size_t k = 0; have_memory && k < plan->batch_count; k++)
        find_conflict(&checker, plan->batches[k]);
    free(checker.contact_in);
    free(checker.latest_on);
    return have_memory;
}
