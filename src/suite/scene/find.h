/* Finds the contacts among discs, segments and capsules, in double precision. */
#ifndef CAROM_SUITE_SCENE_FIND_H
#define CAROM_SUITE_SCENE_FIND_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

/* Shapes touch when they are at most `gap` times the sum of their radii apart; two with no radius
 * go by the shorter one's length instead. The contacts come in order of a, then of b, with a > b.
 * They are round unless a body with a length can turn. `coincident` counts those whose normal had
 * to be chosen: (0, 1) for two discs. In a periodic box each image that touches is a contact, and
 * a body wider than the box is refused. */
bool find_contacts(struct set *set, double gap, size_t *coincident, struct failure *failure);

/* The same, with those that their present velocities close within the time `ahead`. Across a gap
 * each arm ends on its own surface, or friction would get too much leverage. */
bool find_contacts_ahead(struct set *set, double gap, double ahead, size_t *coincident,
                         struct failure *failure);

#endif
