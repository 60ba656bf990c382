/* Finds the shapes that touch, in a set whose table of contacts does not join them. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_UNLISTED_H
#define CAROM_SUITE_SCENE_COLLIDE_UNLISTED_H

#include "suite/set/set.h"

struct unlisted {
    size_t count;
    bool is_cut_short; /* there may be more */
    uint32_t a, b;     /* one such pair */
};

struct unlisted find_unlisted_2d(const struct set *set);
struct unlisted find_unlisted_3d(const struct set *set);

/* It finds none if the set has no shapes, or they cannot be searched. */
static inline struct unlisted find_unlisted(const struct set *set)
{
    return (set->is_3d ? find_unlisted_3d : find_unlisted_2d)(set);
}

#endif
