/* Points, directions and rotations in space. They use only + - * / and sqrt, which round the same
 * way on every platform. */
#ifndef CAROM_SUITE_SCENE_GENERATE_OLD_VECTOR_H
#define CAROM_SUITE_SCENE_GENERATE_OLD_VECTOR_H

#include <math.h>

struct vector {
    double x, y, z;
};

static inline struct vector vector_plus(struct vector a, struct vector b)
{
    return (struct vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline struct vector vector_minus(struct vector a, struct vector b)
{
    return (struct vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct vector vector_times(struct vector a, double factor)
{
    return (struct vector){a.x * factor, a.y * factor, a.z * factor};
}

/* a + factor * b */
static inline struct vector vector_along(struct vector a, double factor, struct vector b)
{
    return vector_plus(a, vector_times(b, factor));
}

static inline double vector_dot(struct vector a, struct vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vector vector_cross(struct vector a, struct vector b)
{
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vector_norm(struct vector a)
{
    return sqrt(vector_dot(a, a));
}

static inline struct vector vector_unit(struct vector a)
{
    return vector_times(a, 1 / vector_norm(a));
}

/* Of length 1. */
struct quaternion {
    double w;
    struct vector v;
};

static inline struct vector vector_turned(struct quaternion turn, struct vector a)
{
    const struct vector twice = vector_times(vector_cross(turn.v, a), 2);
    return vector_plus(vector_along(a, turn.w, twice), vector_cross(turn.v, twice));
}

#endif
