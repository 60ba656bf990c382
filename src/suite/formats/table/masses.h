/* A body's mass and inertia: as its row gives them, or else those of its shape. */
#ifndef CAROM_SUITE_FORMATS_TABLE_MASSES_H
#define CAROM_SUITE_FORMATS_TABLE_MASSES_H

#include "body_keys.h"

/* Whether the set must hold tensors for this table of bodies. */
bool needs_tensors(const struct table *table);

/* For the set's next body, which has its shape. */
bool read_masses(struct table *table, const struct reading *reading, struct failure *failure);

/* Of a round body, a rod or a capsule. */
double inverse_inertia_of(const struct reading *reading, size_t row, double inverse_mass);

#endif
