/* The mass of a shape: a segment of some length with a radius, so a disc, a rod or a capsule. */
#ifndef CAROM_SUITE_SET_SHAPE_H
#define CAROM_SUITE_SET_SHAPE_H

#include <math.h>
#include <stdbool.h>

#define PI 3.14159265358979323846

/* Or an inertia, as far as the library takes one. */
static inline bool is_mass(double value)
{
    return value == INFINITY || (value >= 0x1p-100 && value <= 0x1p100);
}

/* Also its mass, at density 1. */
static inline double shape_area(double radius, double length)
{
    return PI * radius * radius + 2 * radius * length;
}

/* Moment of inertia over mass, if uniform. */
static inline double shape_gyration_squared(double radius, double length)
{
    if (radius == 0 || length == 0)
        return radius * radius / 2 + length * length / 12;
    double caps = PI * radius * radius, box = 2 * radius * length, half = length / 2;
    double cap_centroid = 4 * radius / (3 * PI);
    return (caps * (radius * radius / 2 + half * half + 2 * half * cap_centroid) +
            box * (4 * radius * radius + length * length) / 12) /
           (caps + box);
}

#endif
