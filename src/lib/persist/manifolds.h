/* Between the caller's structs and the manifolds that persist. Threads may work on separate rows.
 */
#ifndef CAROM_LIB_PERSIST_MANIFOLDS_H
#define CAROM_LIB_PERSIST_MANIFOLDS_H

#include "persistent.h"

/* A quick test, which fails for every bad manifold and for a few good ones. */
bool manifold_looks_good(const struct persistent *self, const carom_manifold *manifold);
bool warm_start_looks_good(const carom_point_state *warm, size_t count);
/* `warm` may be null, here and below. */
carom_status manifold_check(const struct persistent *self, const carom_manifold *manifold,
                            const carom_point_state *warm, size_t row, struct error *error);

/* The manifold must be good. A warm start is only for one that has no slot. */
void manifold_write(struct persistent *self, const struct state *state, size_t row,
                    const carom_manifold *manifold, const carom_point_state *warm);
void manifold_read(const struct persistent *self, const struct state *state, size_t row,
                   carom_point_state *points);

/* Every point of the manifolds that have a colour, as rows of a step with that sub-step. The caller
 * frees what this returns, which is null if out of memory. */
void *manifolds_as_rows(const struct persistent *self, const struct state *state, double substep,
                        carom_contacts *contacts);

#endif
