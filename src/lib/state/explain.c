/* Finds the first row that made a load, a run or a store fail. */
#include "transfer.h"

#include "lib/columns/diagnose.h"

static carom_status explain_body(const struct transfer *transfer, size_t row, struct error *error)
{
    carom_status status = diagnose_body(&transfer->bodies, row, error);
    bool fixed = column_value(transfer->bodies.in[BODY_INV_MASS], row) == 0 &&
                 column_value(transfer->bodies.in[BODY_INV_INERTIA], row) == 0;
    if (status == CAROM_OK && fixed != transfer->state->plan.fixed[row])
        status = error_set(error, CAROM_STALE_PLAN, (struct place){"bodies", "inv_mass", row},
                           "the body is %s, but was not when planned; call carom_plan again",
                           fixed ? "fixed" : "free");
    return status;
}

static carom_status explain_contact(const struct transfer *transfer, size_t row,
                                    struct error *error)
{
    const struct plan *plan = &transfer->state->plan;
    carom_status status = diagnose_indices(&transfer->contacts, row, plan->bodies, error);
    if (status == CAROM_OK)
        status = diagnose_contact(&transfer->contacts, row, error);
    double a = column_value(transfer->contacts.a, row), b = column_value(transfer->contacts.b, row);
    if (status == CAROM_OK && (a != plan->a[row] || b != plan->b[row]))
        status = error_set(error, CAROM_STALE_PLAN,
                           (struct place){"contacts", a != plan->a[row] ? "a" : "b", row},
                           "it joins bodies %.0f and %.0f, but joined %u and %u when planned; call "
                           "carom_plan again",
                           a, b, plan->a[row], plan->b[row]);
    return status;
}

carom_status state_explain(const struct transfer *transfer, struct error *error)
{
    const struct state *state = transfer->state;
    const struct plan *plan = &state->plan;
    carom_status status = CAROM_OK;
    for (size_t row = 0; row < plan->bodies && status == CAROM_OK; row++)
        status = explain_body(transfer, row, error);
    for (size_t row = 0; row < plan->contacts && status == CAROM_OK; row++)
        status = explain_contact(transfer, row, error);
    for (size_t row = 0; row < plan->contacts && status == CAROM_OK; row++)
        status = diagnose_overflow((struct contact_in_tables){&transfer->bodies, &transfer->bodies,
                                                              &transfer->contacts, plan->a[row],
                                                              plan->b[row], row,
                                                              state->network.bounce_below},
                                   error);
    if (status != CAROM_OK)
        return status;

    size_t row = 0;
    while (row < plan->bodies &&
           model_loops(state)->all_finite(state->network.state + plan->number[row], QUAD))
        row++;
    return error_set(error, CAROM_OVERFLOW,
                     (struct place){"bodies", "", row < plan->bodies ? row : CAROM_NO_ROW},
                     "a velocity or an impulse grew past single precision; use units nearer 1");
}
