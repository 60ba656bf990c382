/* Single bodies of a loaded state, for the caller to reach between passes. These must run in the
 * solver's floating-point mode. */
#ifndef CAROM_LIB_STATE_CHOSEN_H
#define CAROM_LIB_STATE_CHOSEN_H

#include "lib/columns/rows.h"
#include "state.h"

/* Checks the struct and every row in it. The other two need that. */
carom_status chosen_check(const struct state *state, const carom_chosen_bodies *chosen,
                          struct error *error);

void chosen_read(const struct state *state, const carom_chosen_bodies *chosen);

/* Changes nothing unless every velocity is finite. */
carom_status chosen_write(struct state *state, const carom_chosen_bodies *chosen,
                          struct error *error);

#endif
