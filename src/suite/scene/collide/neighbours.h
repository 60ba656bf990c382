/* A neighbour list: the pairs that may touch within a step. Each body has a skin around the path
 * that it was on when the list was made, and the list is made again once a body leaves its skin.
 * It may hold any number of other pairs, so nothing that is computed from it depends on its age. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_NEIGHBOURS_H
#define CAROM_SUITE_SCENE_COLLIDE_NEIGHBOURS_H

#include "broad_phase.h"

struct neighbours {
    struct pair_search list; /* with the shapes as they were, and their travels over its lifetime */
    struct shape *shapes;    /* as they are now; their owner keeps them so, and adds to the age */
    double gap, skin_per_radius, age, lifetime;
};

/* Afterwards the list has every pair that the movement brings within `near_margin` of touching. */
bool neighbours_update(struct neighbours *neighbours, struct movement movement,
                       struct failure *failure);

/* The two shapes' margins add up. Many fixed shapes may share a place, so theirs is slight. */
static inline double near_margin(const struct shape *shape)
{
    return (shape->fixed ? 0 : 0.05 * shape->radius) + 1e-5 * shape->half_length;
}

#endif
