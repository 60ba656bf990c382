#ifndef CAROM_KERNELS_PRECISION_H
#define CAROM_KERNELS_PRECISION_H

#include <float.h>
#include <stddef.h>

enum precision { PRECISION_SINGLE, PRECISION_DOUBLE, PRECISIONS };

static inline const char *precision_name(enum precision precision)
{
    return precision == PRECISION_DOUBLE ? "double" : "single";
}

static inline size_t precision_bytes(enum precision precision)
{
    return precision == PRECISION_DOUBLE ? sizeof(double) : sizeof(float);
}

static inline double precision_epsilon(enum precision precision)
{
    return precision == PRECISION_DOUBLE ? DBL_EPSILON : FLT_EPSILON;
}

/* The least normal number, and the greatest finite one. */
static inline double precision_min(enum precision precision)
{
    return precision == PRECISION_DOUBLE ? DBL_MIN : FLT_MIN;
}

static inline double precision_max(enum precision precision)
{
    return precision == PRECISION_DOUBLE ? DBL_MAX : FLT_MAX;
}

#endif
