#include "examination.h"

#include "lib/plan/keys.h"

#include <math.h>

enum { CLAIMS = 5 };

/* Of two contacts, the one with the first greater claim rises faster. Under keys, equal rises go to
 * the lower ids, in halves that a double can hold. */
static void list_claims(const struct plan *plan, struct rising_contact contact,
                        double claims[CLAIMS])
{
    const bool has_ids = plan->hashes && contact.row != CAROM_NO_ROW;
    claims[0] = contact.rise;
    for (size_t end = 0; end < 2; end++) {
        const uint64_t id =
            has_ids ? plan_id_of(plan, (end ? plan->row_b : plan->row_a)[contact.row]) : 0;
        claims[1 + 2 * end] = -(double)(id >> 32);
        claims[2 + 2 * end] = -(double)(id & UINT32_MAX);
    }
}

static bool rises_faster(const struct plan *plan, struct rising_contact one,
                         struct rising_contact other)
{
    if (one.rise != other.rise || one.rise == 0)
        return one.rise > other.rise;
    double own[CLAIMS], others[CLAIMS];
    list_claims(plan, one, own);
    list_claims(plan, other, others);
    size_t k = 0;
    while (k + 1 < CLAIMS && own[k] == others[k])
        k++;
    return own[k] > others[k];
}

static void find_fastest_of_ranks(const struct state *state, struct rising_contact *rising)
{
    double claims[CLAIMS + 1], most = 0;
    list_claims(&state->plan, *rising, claims);
    claims[CLAIMS] = rising->rank;
    bool leads = true;
    for (size_t k = 0; k <= CLAIMS; k++) {
        most = most_of_ranks(state->ranks, leads ? claims[k] : -INFINITY);
        leads &= claims[k] == most;
    }
    if (isfinite(most))
        ranks_broadcast(state->ranks, (int)most, rising, sizeof *rising);
}

/* Rows between the same two bodies are listed in the order of their values. */
void examine_contacts(const struct state *state, double tolerance, double *snapshot,
                      bool has_snapshot, struct examination *found)
{
    const struct plan *plan = &state->plan;
    const int rank = own_rank(state->ranks);
    *found = (struct examination){.rising = {.row = CAROM_NO_ROW, .rank = rank}};
    for (size_t place = 0; place < plan->rows; place++) {
        const size_t row = plan_listed_row(plan, place);
        const struct point at = point_of_row(state, row);
        const struct contact_progress contact =
            at.store->loops->progress(&at.store->network, at.slot);
        if (contact.residual > tolerance && contact.rounding > found->rounding)
            found->rounding = contact.rounding;
        exact_sum_add(&found->yielding, contact.yielding);
        if (!snapshot)
            continue;
        const double load = fmax(contact.jn, contact.sprung),
                     rise = has_snapshot ? load - snapshot[row] : 0;
        snapshot[row] = load;
        exact_sum_add(&found->forcing, -contact.work);
        exact_sum_add(&found->forcing_explained, contact.jn * contact.rounding);
        /* A spring pushes back in the end, so it bounds whatever grows against it. */
        if (contact.sprung > 0) {
            exact_sum_add(&found->taken_up, fabs(rise));
            continue;
        }
        if (-rise > found->largest_fall)
            found->largest_fall = -rise;
        const struct rising_contact own = {rise, contact.jn, row, rank};
        if (rises_faster(plan, own, found->rising))
            found->rising = own;
    }
    found->rounding = most_of_ranks(state->ranks, found->rounding);
    if (!has_snapshot)
        return;
    found->largest_fall = most_of_ranks(state->ranks, found->largest_fall);
    find_fastest_of_ranks(state, &found->rising);
}
