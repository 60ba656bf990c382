/* Between the caller's structs and the manifolds that persist. Threads may work on separate rows.
 */
#ifndef CAROM_LIB_PERSIST_MANIFOLDS_H
#define CAROM_LIB_PERSIST_MANIFOLDS_H

#include "persistent.h"

#include <math.h>

static inline bool is_round(const carom_manifold *manifold)
{
    return manifold->ra != 0 || manifold->rb != 0;
}

static inline double gap_of(enum precision precision, size_t dimensions, const real *record,
                            const real *history, size_t point)
{
    const double given = real_at(precision, record, record_gap(dimensions, point));
    return isnan(given) ? real_at(precision, history, HISTORY_GAP) : given;
}

/* A quick test, which fails for every bad manifold and for a few good ones. */
bool manifold_looks_good(const struct persistent *self, const carom_manifold *manifold);
bool warm_start_looks_good(const carom_point_state *warm, size_t count);

/* A manifold's record and one point's history, of any values. `warm` may be null, here and below.
 */
void point_as_doubles(const struct space *space, const carom_manifold *manifold,
                      const carom_point_state *warm, double *record, double *history);

/* The manifold must be good. A warm start is only for one that has no slot. */
void manifold_write(struct persistent *self, const struct state *state, size_t row,
                    const carom_manifold *manifold, const carom_point_state *warm);
void manifold_read(const struct persistent *self, const struct state *state, size_t row,
                   carom_point_state *points);

#endif
