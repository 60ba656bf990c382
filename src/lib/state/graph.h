/* From the caller's columns into a plan that has begun. These must run in the solver's
 * floating-point mode. */
#ifndef CAROM_LIB_STATE_GRAPH_H
#define CAROM_LIB_STATE_GRAPH_H

#include "lib/kind/classify.h"
#include "lib/plan/plan.h"
#include "lib/select/orderings.h"

/* Who is fixed, and who touches whom. */
carom_status read_graph(struct plan *plan, const struct body_table *bodies,
                        const struct contact_table *contacts, struct error *error);

/* Gives each row its kind, and each contact its colour. If `kinds` has one that joins rows, beside
 * the table's own, rows join as the ordering says. False if out of memory, or if colours clash. */
bool colour_graph(struct plan *plan, const struct ordering *ordering,
                  const struct body_table *bodies, const struct contact_table *contacts,
                  unsigned kinds);

/* Whether a new plan with keys would have the order and the manifolds of this one. If not, this one
 * is spoilt. */
bool keys_hold(struct plan *plan, struct dispatcher *dispatcher, const struct body_table *bodies,
               const struct contact_table *contacts);

/* Whether a chunk has the colours that the plan was given, if it was given any. */
bool colours_match(const struct plan *plan, const struct contact_table *contacts,
                   struct chunk chunk);

/* From a few rows: whether neighbouring contacts lie far apart. A small set never looks so. */
bool looks_shuffled(const struct contact_table *contacts, size_t bodies);

#endif
