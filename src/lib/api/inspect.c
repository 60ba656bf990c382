/* What the suite may see of a solver. */
#include "solver.h"

#include "kernels/record.h"

#include <string.h>

struct variant solver_wanted(const carom_solver *solver)
{
    return solver->selector.wanted;
}

struct variant solver_chosen(const carom_solver *solver)
{
    return solver->selector.latest_choice.variant;
}

const char *solver_kernel_variable_trouble(const carom_solver *solver)
{
    return *solver->selector.kernel_variable_trouble ? solver->selector.kernel_variable_trouble
                                                     : NULL;
}

const char *solver_profile_trouble(const carom_solver *solver)
{
    return *solver->selector.profile.trouble ? solver->selector.profile.trouble : NULL;
}

const struct topology *solver_topology(const carom_solver *solver)
{
    return &solver->selector.topology;
}

struct team_report solver_latest_team(const carom_solver *solver)
{
    return solver->latest_team;
}

size_t solver_bytes_in_use(const carom_solver *solver)
{
    return sizeof *solver + pool_bytes_in_use(&solver->state.pool) +
           pool_bytes_in_use(&solver->state.history) + pool_bytes_in_use(&solver->state.plan.pool);
}

size_t solver_planned_rows(const carom_solver *solver, struct planned_row *rows)
{
    const struct plan *plan = &solver->state.plan;
    const uint32_t stride =
        plan->manifolds > 0 ? plan->kind_slots[plan->joining.contact_kind].count : 0;
    for (size_t place = 0, contacts = 0; place < plan->rows; place++) {
        const size_t row = plan_listed_row(plan, place);
        const uint8_t point = plan->manifolds > 0 ? plan->joined[place] : 0;
        contacts += point == 0;
        rows[row] =
            (struct planned_row){plan->row_slot[row] - point * stride,
                                 plan->mark ? plan->mark[contacts - 1] & MARK_COLOUR : 0, point};
    }
    return plan->slots;
}

double solver_gap(const carom_solver *solver, size_t row)
{
    const struct state *state = &solver->state;
    const struct point at = point_of_row(state, row);
    const size_t stride = at.store->network.point_stride,
                 point = at.store->points > 1 ? at.slot / stride : 0;
    union {
        float singles[CAROM_MAX_POINTS * MOST_HISTORY_REALS];
        double doubles[CAROM_MAX_POINTS * MOST_HISTORY_REALS];
    } history;
    at.store->loops->take_history(&at.store->network, at.slot - point * stride, false, &history);
    return real_at(state->precision, &history,
                   point * history_reals(state->space->dimensions) + HISTORY_GAP);
}

void solver_colour_sizes(const carom_solver *solver, size_t sizes[COLOURS + 1])
{
    memcpy(sizes, solver->state.plan.colour_size, sizeof solver->state.plan.colour_size);
}

bool solver_batch(const carom_solver *solver, size_t index, struct range *slots)
{
    const struct plan *plan = &solver->state.plan;
    if (index >= plan->batch_count + plan->overflow_batches)
        return false;
    const struct overflow_batch each = index < plan->batch_count
                                           ? (struct overflow_batch){plan->batches[index], false, 0}
                                           : plan->overflow[index - plan->batch_count];
    *slots = (struct range){each.batch.begin, each.is_serial ? each.batch.begin : each.batch.end};
    return true;
}
