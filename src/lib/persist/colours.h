/* A manifold takes a colour when it gains points, and keeps it until it loses them. */
#ifndef CAROM_LIB_PERSIST_COLOURS_H
#define CAROM_LIB_PERSIST_COLOURS_H

#include "persistent.h"

/* Brings the colours and the slots of the pending manifolds up to date. */
void colours_update(struct persistent *self, struct state *state);
/* For one that has points and no colour. It takes the wanted one if that is free, and not -1. */
void colour_take(struct persistent *self, struct state *state, size_t row, int wanted);
/* Frees a manifold's colour and its slot, if it has them. */
void colour_free(struct persistent *self, struct state *state, size_t row);
/* Adds a manifold that has a colour to the totals, or with -1 takes it out of them. */
void colour_count(struct persistent *self, size_t row, int sign);

#endif
