/* Rows between the same two bodies: their order under keys, and which of them join. These must run
 * in the solver's floating-point mode. */
#ifndef CAROM_LIB_STATE_TIES_H
#define CAROM_LIB_STATE_TIES_H

#include "lib/columns/rows.h"
#include "lib/plan/plan.h"

/* Sets `joined` for rows that stay in the caller's order. */
void join_neighbours(struct plan *plan, const struct contact_table *contacts);

/* Whether a new plan would join such a row to the one before where this plan does not, or the
 * reverse. */
bool manifold_changed(const struct plan *plan, const struct contact_table *contacts, size_t row);

/* Sorts each run of ties in `listed` by its values, and sets `joined`. True if that changed
 * nothing. */
bool sort_ties(struct plan *plan, struct dispatcher *dispatcher,
               const struct contact_table *contacts);

#endif
