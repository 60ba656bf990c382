/* Finds the contacts among discs, in double precision. */
#ifndef CAROM_SCENE_FIND_H
#define CAROM_SCENE_FIND_H

#include "base/failure.h"
#include "set/set.h"

/* Discs touch when their centres are at most (1 + gap) times the sum of their radii apart. The
 * contacts come in order of a, then of b, with a > b. `coincident` counts the pairs with one
 * centre, which get the normal (0, 1). In a periodic box each image that touches is a contact, and
 * a body wider than the box is refused. */
bool find_contacts(struct set *set, double gap, size_t *coincident, struct failure *failure);

#endif
