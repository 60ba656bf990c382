/* Vectors and tensors in 3D, as the readers and writers need them. A matrix is its three rows. */
#ifndef CAROM_SUITE_FORMATS_TENSOR_H
#define CAROM_SUITE_FORMATS_TENSOR_H

#include "suite/set/set.h"

#include <math.h>

static inline double dot_of(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double magnitude_of(const double a[3])
{
    return sqrt(dot_of(a, a));
}

static inline void cross_into(double product[3], const double a[3], const double b[3])
{
    for (size_t k = 0; k < 3; k++)
        product[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

/* Where a symmetric tensor keeps that entry. */
static inline size_t tensor_index(size_t row, size_t column)
{
    return row == column ? row : row + column + 2;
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
