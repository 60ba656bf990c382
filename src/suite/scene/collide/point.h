/* Points and directions. Code that is written over these serves both spaces, and is compiled once
 * for each, as a kernel is. The build defines DIMENSIONS for 3D. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_POINT_H
#define CAROM_SUITE_SCENE_COLLIDE_POINT_H

#include "suite/set/set.h"
#include "suite/set/shape.h"

#include <math.h>

#ifndef DIMENSIONS
#define DIMENSIONS 2
#endif

#if DIMENSIONS == 3
#include "names_3d.h"
#define IN_3D(...) __VA_ARGS__
#define FOR_THIS_SPACE(name) name##_3d
#else
#define IN_3D(...)
#define FOR_THIS_SPACE(name) name##_2d
#endif

#define SPACE FOR_THIS_SPACE(space)

/* Loops over the axes are short and hot, and -O2 would leave them rolled. */
#define EACH_AXIS(k) _Pragma("GCC unroll 3") for (size_t k = 0; k < DIMENSIONS; k++)

enum { UP = DIMENSIONS - 1 };

struct point {
    double x, y IN_3D(, z);
};

#define ORIGIN ((struct point){0, 0 IN_3D(, 0)})

static inline struct point point_from(const double values[DIMENSIONS])
{
    return (struct point){values[0], values[1] IN_3D(, values[2])};
}

static inline double component(struct point a, size_t axis)
{
    return IN_3D(axis == 2 ? a.z :) axis == 1 ? a.y : a.x;
}

static inline struct point unit_along(size_t axis)
{
    return (struct point){axis == 0, axis == 1 IN_3D(, axis == 2)};
}

static inline struct point plus(struct point a, struct point b)
{
    return (struct point){a.x + b.x, a.y + b.y IN_3D(, a.z + b.z)};
}

static inline struct point minus(struct point a, struct point b)
{
    return (struct point){a.x - b.x, a.y - b.y IN_3D(, a.z - b.z)};
}

static inline struct point times(struct point a, double factor)
{
    return (struct point){a.x * factor, a.y * factor IN_3D(, a.z * factor)};
}

static inline struct point divided(struct point a, double divisor)
{
    return (struct point){a.x / divisor, a.y / divisor IN_3D(, a.z / divisor)};
}

static inline struct point magnitudes(struct point a)
{
    return (struct point){fabs(a.x), fabs(a.y) IN_3D(, fabs(a.z))};
}

static inline double dot(struct point a, struct point b)
{
    return a.x * b.x + a.y * b.y IN_3D(+a.z * b.z);
}

static inline double norm(struct point a)
{
    return sqrt(dot(a, a));
}

static inline double taxicab_norm(struct point a)
{
    return fabs(a.x) + fabs(a.y) IN_3D(+fabs(a.z));
}

/* Of the points on the way from `start` to `start + travel`. */
static inline struct point nearest_to_origin(struct point start, struct point travel)
{
    const double towards = -dot(start, travel), squared = dot(travel, travel);
    return towards <= 0 ? start
                        : plus(start, times(travel, towards < squared ? towards / squared : 1));
}

/* The cosine and sine as x and y, by their series, for libm's differ between platforms. */
static inline struct point direction_of(double angle)
{
    const double turn = fmod(angle, 2 * PI), quarters = floor(turn / (PI / 2) + 0.5);
    const double rest = turn - quarters * (PI / 2);
    struct point unit = {.x = 1, .y = 1};
    for (int n = 16; n > 0 && rest != 0; n -= 2) {
        unit.x = 1 - unit.x * rest * rest / (n * (n - 1));
        unit.y = 1 - unit.y * rest * rest / (n * (n + 1));
    }
    unit.y *= rest;
    for (int k = ((int)quarters + 4) % 4; k > 0; k--)
        unit = (struct point){.x = -unit.y, .y = unit.x};
    return unit;
}

static inline struct point centre_of(const struct set *set, size_t body)
{
    return (struct point){set->shape[SHAPE_X][body],
                          set->shape[SHAPE_Y][body] IN_3D(, set_shape_value(set, SHAPE_Z, body))};
}

/* A row of consecutive columns. */
static inline struct point point_at(const struct reals columns[DIMENSIONS], size_t row)
{
    return (struct point){reals_at(columns[0], row),
                          reals_at(columns[1], row) IN_3D(, reals_at(columns[2], row))};
}

/* For a message. */
#define POINT_FORMAT "(%g, %g" IN_3D(", %g") ")"
#define POINT_VALUES(a) (a).x, (a).y IN_3D(, (a).z)

#endif
