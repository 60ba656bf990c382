/* Finds the first row that made a load, a run or a store fail. */
#include "transfer.h"

#include "diagnose.h"
#include "graph.h"
#include "ties.h"

#include <inttypes.h>

static carom_status explain_body(const struct transfer *transfer, size_t row, struct error *error)
{
    static const char *const words[] = {
        [ROW_FREE] = "free", [ROW_FIXED] = "fixed", [ROW_UNUSED] = "unused"};
    const struct body_table *bodies = &transfer->bodies;
    const struct chunk chunk = {row, 1, 1, bodies->precision};
    const uint8_t planned = transfer->state->plan.fixed[row];
    carom_status status = diagnose_body(bodies, row, error);
    uint8_t role;
    read_roles(bodies, chunk, &role);
    if (status == CAROM_OK && role != planned)
        status = error_set(
            error, CAROM_STALE_PLAN,
            (struct place){"bodies",
                           role == ROW_UNUSED || planned == ROW_UNUSED ? "used" : "inv_mass", row},
            "the body is %s, but was not when planned; call carom_plan again", words[role]);
    return status;
}

static size_t planned_end(const struct plan *plan, uint32_t end)
{
    return end == plan_world(plan) ? SIZE_MAX : end;
}

static carom_status explain_contact(const struct transfer *transfer, size_t row,
                                    struct error *error)
{
    const struct plan *plan = &transfer->state->plan;
    const struct contact_table *contacts = &transfer->contacts;
    carom_status status = diagnose_indices(contacts, row, &transfer->bodies, error);
    if (status == CAROM_OK)
        status = diagnose_contact(contacts, row, error);
    const uint32_t a = plan->row_a[row], b = plan->row_b[row], world = plan_world(plan);
    if (status == CAROM_OK)
        status = diagnose_ends(contacts, row, a == world ? contacts->world : a,
                               b == world ? contacts->world : b, error);
    if (status != CAROM_OK)
        return status;
    const size_t kind = plan->given_kind ? kind_of_row(contacts, contacts->kinds, row) : 0;
    if (plan->given_kind && kind != plan->given_kind[row])
        return error_set(error, CAROM_STALE_PLAN, (struct place){"contacts", "ra", row},
                         "the contact is %s, but was %s when planned; call carom_plan again",
                         kind_table[kind]->name, kind_table[plan->given_kind[row]]->name);
    if (!colours_match(plan, contacts, (struct chunk){row, 1, 1, contacts->precision}))
        return error_set(error, CAROM_STALE_PLAN, (struct place){"contacts", "colour", row},
                         "colour is %.0f, but was %" PRId64 " when planned; call carom_plan again",
                         column_value(contacts->colour, row), (int64_t)plan->given_colour[row]);
    if (manifold_changed(plan, contacts, row))
        return error_set(error, CAROM_STALE_PLAN, (struct place){"contacts", "nx", row},
                         "it %s its normal with the row before when planned; call carom_plan again",
                         plan->joined[row] ? "shared" : "did not share");
    return CAROM_OK;
}

carom_status state_explain(const struct transfer *transfer, struct error *error)
{
    const struct state *state = transfer->state;
    const struct plan *plan = &state->plan;
    carom_status status = CAROM_OK;
    for (size_t row = 0; row < plan->bodies && status == CAROM_OK; row++)
        status = explain_body(transfer, row, error);
    for (size_t row = 0; row < plan->rows && status == CAROM_OK; row++)
        status = explain_contact(transfer, row, error);
    for (size_t row = 0; row < plan->rows && status == CAROM_OK; row++)
        status = diagnose_overflow((struct contact_in_tables){&transfer->bodies, &transfer->bodies,
                                                              &transfer->contacts,
                                                              planned_end(plan, plan->row_a[row]),
                                                              planned_end(plan, plan->row_b[row]),
                                                              row, state->network.bounce_below},
                                   error);
    if (status != CAROM_OK)
        return status;

    size_t row = 0;
    while (row < plan->bodies &&
           state->body_loops->all_in_range(
               FINITE,
               state_address(state, state->network.state, body_offset(state, plan->number[row])),
               body_reals(state)))
        row++;
    if (row == plan->bodies && !state_results_fit(transfer, error))
        return CAROM_OVERFLOW;
    return error_set(error, CAROM_OVERFLOW,
                     (struct place){"bodies", "", row < plan->bodies ? row : CAROM_NO_ROW},
                     "a velocity or an impulse grew past %s precision; use units nearer 1",
                     precision_name(state->precision));
}
