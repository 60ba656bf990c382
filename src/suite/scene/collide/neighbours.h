/* A neighbour list: the pairs that may touch within a step. Each body has a skin around the path
 * that it was on when the list was made, and the list is made again once a body leaves its skin.
 * It may hold any number of other pairs, so nothing that is computed from it depends on its age. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_NEIGHBOURS_H
#define CAROM_SUITE_SCENE_COLLIDE_NEIGHBOURS_H

#include "broad_phase.h"

struct neighbours {
    struct pair_list list;
    double gap, skin_per_radius;
    struct period period;
    size_t bodies;
    body_shape (*shape_of)(const struct set *set, size_t body); /* at first `shape_of` */
    body_shape *shapes;                                         /* as they are now */

    body_shape *listed_shapes;
    struct point *travels; /* over the whole lifetime */
    double *margins;
    double age, lifetime;
};

/* Release them either way. */
bool neighbours_open(struct neighbours *neighbours, const struct set *set, double gap,
                     struct failure *failure);
void neighbours_release(struct neighbours *neighbours);

/* Takes the shapes from the set, in which that much time has passed. */
void neighbours_follow(struct neighbours *neighbours, const struct set *set, double elapsed);

/* Afterwards the list has every pair that comes within `near_margin` of touching in the next `dt`,
 * at these velocities. */
bool neighbours_update(struct neighbours *neighbours, const struct reals velocity[MOTION_VALUES],
                       double dt, struct failure *failure);

/* The two shapes' margins add up. Many fixed shapes may share a place, so theirs is slight. */
static inline double near_margin(const body_shape *shape)
{
    return (shape->fixed ? 0 : 0.05 * shape->radius) + 1e-5 * half_length_of(shape);
}

#endif
