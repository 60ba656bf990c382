/* Which rank gets each contact. */
#ifndef CAROM_SUITE_RANKS_PARTITION_H
#define CAROM_SUITE_RANKS_PARTITION_H

#include "suite/set/set.h"

static inline bool set_has_places(const struct set *set)
{
    return set->shape[SHAPE_X] && set->shape[SHAPE_Y];
}

/* Fills `to` for this rank's contacts, with one of the first `blocks` ranks. The blocks have nearly
 * equal counts, and the rows between two bodies stay together. A set with no places must all be on
 * one rank. It is collective, and false if memory ran out. */
bool partition_in_blocks(const struct set *set, int blocks, int *to);

#endif
