/* Persistent manifolds as rows of contacts, for the checks and the captures that those have. */
#ifndef CAROM_LIB_PERSIST_ROWS_H
#define CAROM_LIB_PERSIST_ROWS_H

#include "persistent.h"

/* `warm` may be null. */
carom_status manifold_check(const struct persistent *self, const carom_manifold *manifold,
                            const carom_point_state *warm, size_t row, struct error *error);

/* Every point of the manifolds that have a colour, as rows of a step with that sub-step. The caller
 * frees what this returns, which is null if out of memory. */
void *manifolds_as_rows(const struct persistent *self, const struct state *state, double substep,
                        carom_contacts *contacts);

#endif
