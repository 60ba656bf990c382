/* What varied=2 adds to varied=1. */
#ifndef CAROM_SUITE_SCENE_GENERATE_VARY_FURTHER_H
#define CAROM_SUITE_SCENE_GENERATE_VARY_FURTHER_H

#include "suite/set/set.h"
#include "suite/util/random.h"

/* Gives a network ids, and colours for the ordering `given`. A step also gets limits, and faces of
 * which some are whole and some have a row far away. False if out of memory. */
bool vary_further(struct set *set, struct random *random);

#endif
