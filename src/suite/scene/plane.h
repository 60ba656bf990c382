/* Points and directions in the plane. */
#ifndef CAROM_SUITE_SCENE_PLANE_H
#define CAROM_SUITE_SCENE_PLANE_H

#include "suite/set/set.h"
#include "suite/set/shape.h"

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

static inline struct point left_of(struct point a)
{
    return (struct point){-a.y, a.x};
}

/* Of the points on the way from `start` to `start + travel`. */
static inline struct point nearest_to_origin(struct point start, struct point travel)
{
    const double towards = -dot(start, travel), squared = dot(travel, travel);
    return towards <= 0 ? start
                        : plus(start, times(travel, towards < squared ? towards / squared : 1));
}

/* The cosine and sine, by their series, for libm's differ between platforms. */
static inline struct point direction_of(double angle)
{
    const double turn = fmod(angle, 2 * PI), quarters = floor(turn / (PI / 2) + 0.5);
    const double rest = turn - quarters * (PI / 2);
    struct point unit = {1, 1};
    for (int n = 16; n > 0 && rest != 0; n -= 2) {
        unit.x = 1 - unit.x * rest * rest / (n * (n - 1));
        unit.y = 1 - unit.y * rest * rest / (n * (n + 1));
    }
    unit.y *= rest;
    for (int k = ((int)quarters + 4) % 4; k > 0; k--)
        unit = left_of(unit);
    return unit;
}

static inline struct point centre_of(const struct set *set, size_t body)
{
    return (struct point){set->shape[SHAPE_X][body], set->shape[SHAPE_Y][body]};
}

#endif
