/* Finds the contacts among discs, segments and capsules, or among spheres and planes, in double
 * precision. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_FIND_H
#define CAROM_SUITE_SCENE_COLLIDE_FIND_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

/* The set must have x, y and radius. The contacts come in order of a, then of b, with a > b.
 * `coincident` counts those whose normal had to be chosen: upwards for two discs or spheres. In a
 * periodic box each image that touches is a contact, and a body wider than the box is refused. */
bool find_contacts(struct set *set, double gap, size_t *coincident, struct failure *failure);

/* The shapes that touch, in a set whose table of contacts does not join them. */
struct unlisted {
    size_t count;
    bool is_cut_short; /* there may be more */
    uint32_t a, b;     /* one such pair */
};

/* It finds none if the set has no shapes, or they cannot be searched. */
struct unlisted find_unlisted(const struct set *set);

#endif
