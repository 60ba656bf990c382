/* From the caller's columns into a plan that has begun. These must run in the solver's
 * floating-point mode. */
#ifndef CAROM_LIB_STATE_GRAPH_H
#define CAROM_LIB_STATE_GRAPH_H

#include "lib/kind/classify.h"
#include "lib/plan/plan.h"

/* Who is fixed, and who touches whom. */
carom_status read_graph(struct plan *plan, const struct body_table *bodies,
                        const struct contact_table *contacts, struct error *error);

/* Gives each row its kind. If `kinds` has one that joins rows, beside the table's own, it joins
 * neighbours that share their bodies and their normal. False if out of memory. */
bool find_kinds(struct plan *plan, const struct contact_table *contacts, unsigned kinds);

/* Whether a new plan would join a row to the one before where this plan does not, or the reverse.
 */
bool manifold_changed(const struct plan *plan, const struct contact_table *contacts, size_t row);

/* From a few rows: whether neighbouring contacts lie far apart. A small set never looks so. */
bool looks_shuffled(const struct contact_table *contacts, size_t bodies);

#endif
