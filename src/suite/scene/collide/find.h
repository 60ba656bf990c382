/* Finds the contacts among discs, segments and capsules, or among spheres and planes, in double
 * precision. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_FIND_H
#define CAROM_SUITE_SCENE_COLLIDE_FIND_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

bool find_contacts_2d(struct set *set, double gap, size_t *coincident, struct failure *failure);
bool find_contacts_3d(struct set *set, double gap, size_t *coincident, struct failure *failure);

/* The set must have x, y and radius. The contacts come in order of a, then of b, with a > b.
 * `coincident` counts those whose normal had to be chosen: upwards for two discs or spheres. In a
 * periodic box each image that touches is a contact, and a body wider than the box is refused. */
static inline bool find_contacts(struct set *set, double gap, size_t *coincident,
                                 struct failure *failure)
{
    return (set->is_3d ? find_contacts_3d : find_contacts_2d)(set, gap, coincident, failure);
}

#endif
