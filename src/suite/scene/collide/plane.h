/* What only the points of 2D have. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_PLANE_H
#define CAROM_SUITE_SCENE_COLLIDE_PLANE_H

#include "point.h"

static inline double cross(struct point a, struct point b)
{
    return a.x * b.y - a.y * b.x;
}

static inline struct point left_of(struct point a)
{
    return (struct point){-a.y, a.x};
}

#endif
