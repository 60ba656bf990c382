/* Vectors, rotations and symmetric tensors. A vector of 2D has a z of 0. They use only + - * / and
 * sqrt, which round the same way on every platform. */
#ifndef CAROM_SUITE_UTIL_VECTOR_3D_H
#define CAROM_SUITE_UTIL_VECTOR_3D_H

#include "lib/internal.h"

#include <math.h>

struct vector {
    double x, y, z;
};

#define ORIGIN ((struct vector){0, 0, 0})

static inline struct vector vector_from(const double values[3])
{
    return (struct vector){values[0], values[1], values[2]};
}

static inline void vector_into(double values[3], struct vector a)
{
    values[0] = a.x;
    values[1] = a.y;
    values[2] = a.z;
}

static inline double component(struct vector a, size_t axis)
{
    return axis == 2 ? a.z : axis == 1 ? a.y : a.x;
}

static inline struct vector unit_along(size_t axis)
{
    return (struct vector){axis == 0, axis == 1, axis == 2};
}

static inline struct vector plus(struct vector a, struct vector b)
{
    return (struct vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline struct vector minus(struct vector a, struct vector b)
{
    return (struct vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct vector times(struct vector a, double factor)
{
    return (struct vector){a.x * factor, a.y * factor, a.z * factor};
}

static inline struct vector divided(struct vector a, double divisor)
{
    return (struct vector){a.x / divisor, a.y / divisor, a.z / divisor};
}

/* a + factor * b */
static inline struct vector plus_times(struct vector a, double factor, struct vector b)
{
    return plus(a, times(b, factor));
}

static inline struct vector magnitudes(struct vector a)
{
    return (struct vector){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static inline double dot(struct vector a, struct vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vector cross(struct vector a, struct vector b)
{
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The same two, without the cost of z. */
static inline double dot_xy(struct vector a, struct vector b)
{
    return a.x * b.x + a.y * b.y;
}

static inline double cross_z(struct vector a, struct vector b)
{
    return cross(a, b).z;
}

/* A quarter turn about z. */
static inline struct vector left_of(struct vector a)
{
    return (struct vector){-a.y, a.x, 0};
}

static inline double norm(struct vector a)
{
    return sqrt(dot(a, a));
}

static inline double taxicab_norm(struct vector a)
{
    return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

static inline struct vector normalised(struct vector a)
{
    return times(a, 1 / norm(a));
}

/* Of length 1. */
struct quaternion {
    double w;
    struct vector v;
};

static inline struct vector rotated(struct quaternion turn, struct vector a)
{
    const struct vector twice = times(cross(turn.v, a), 2);
    return plus(plus_times(a, turn.w, twice), cross(turn.v, twice));
}

/* Where a symmetric tensor keeps that entry. */
static inline size_t tensor_index(size_t row, size_t column)
{
    return row == column ? row : row + column + 2;
}

static inline struct vector tensor_times(const double t[TENSOR_ENTRIES], struct vector a)
{
    return (struct vector){dot((struct vector){t[0], t[3], t[4]}, a),
                           dot((struct vector){t[3], t[1], t[5]}, a),
                           dot((struct vector){t[4], t[5], t[2]}, a)};
}

/* Of the tensor with these axes. An infinite value gives 0. */
static inline void tensor_inverse(double inverse[TENSOR_ENTRIES], const struct principal_axes *axes)
{
    for (size_t row = 0; row < 3; row++) {
        for (size_t column = row; column < 3; column++) {
            double sum = 0;
            for (size_t k = 0; k < 3; k++)
                sum += axes->axis[k][row] * axes->axis[k][column] / axes->value[k];
            inverse[tensor_index(row, column)] = sum;
        }
    }
}

static inline double least_value(const struct principal_axes *axes)
{
    return fmin(axes->value[0], fmin(axes->value[1], axes->value[2]));
}

#endif
