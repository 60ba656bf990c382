/* Points and directions in the plane. */
#ifndef CAROM_SCENE_PLANE_H
#define CAROM_SCENE_PLANE_H

#include "set/set.h"

#include <math.h>

struct point {
    double x, y;
};

static inline struct point plus(struct point a, struct point b)
{
    return (struct point){a.x + b.x, a.y + b.y};
}

static inline struct point minus(struct point a, struct point b)
{
    return (struct point){a.x - b.x, a.y - b.y};
}

static inline struct point times(struct point a, double factor)
{
    return (struct point){a.x * factor, a.y * factor};
}

static inline double dot(struct point a, struct point b)
{
    return a.x * b.x + a.y * b.y;
}

static inline double cross(struct point a, struct point b)
{
    return a.x * b.y - a.y * b.x;
}

static inline double norm(struct point a)
{
    return sqrt(dot(a, a));
}

static inline struct point centre_of(const struct set *set, size_t body)
{
    return (struct point){set->shape[SET_X][body], set->shape[SET_Y][body]};
}

#endif
