/* What ranks must do together when each reads a slice of a set's rows. The collective ones do
 * nothing after a fault, and they give the reading one if another rank has failed. */
#ifndef CAROM_SUITE_FORMATS_TABLE_SLICES_H
#define CAROM_SUITE_FORMATS_TABLE_SLICES_H

#include "table.h"

/* The row that a rank's slice of that part begins at, and 0 without slices. */
size_t slice_start(const struct reading *reading, size_t part);

/* A fault that asks for the set to be read whole. The reason completes "for". */
void refuse_slices(struct reading *reading, const char *path, const char *reason);

/* Collective: whether it holds on any rank. */
bool in_any_slice(struct reading *reading, bool holds);

/* Collective: the exclusive or over all ranks. */
uint32_t xor_of_slices(struct reading *reading, uint32_t bits);

/* Collective: refuses an id that two bodies have, and finds the contacts' a and b. `ends` has both
 * ids of each contact. */
void find_ends_in_slices(const struct table *contacts, const uint64_t *ends);

#endif
