/* Hands each row of a chunk to the loops of its own kind. */
#ifndef CAROM_LIB_STATE_BY_KIND_H
#define CAROM_LIB_STATE_BY_KIND_H

#include "state.h"

/* False if a value is out of range. `columns` are those that the rows have. */
bool load_by_kind(const struct state *state, const struct contact_rows *rows, column_mask columns,
                  struct chunk chunk);

/* `outputs` are those that are not null. */
void store_by_kind(const struct state *state, const struct contact_rows *rows, column_mask outputs,
                   struct chunk chunk);

#endif
