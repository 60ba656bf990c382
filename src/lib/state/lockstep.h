/* The bounce of the clusters that cross ranks, where they lie. In each round every one of them
 * takes its own next stage, so they share their messages. A cluster that is done leaves those, and
 * a rank whose clusters are all done goes on without the others. */
#ifndef CAROM_LIB_STATE_LOCKSTEP_H
#define CAROM_LIB_STATE_LOCKSTEP_H

#include "packing.h"

/* Collective, and follows clusters_find. False if the ranks must stop. */
bool settle_in_lockstep(struct state *state, struct dispatcher *dispatcher,
                        struct packing_room *room);

#endif
