/* What a manifold that persists has outside the kernel's storage, as arrays of reals.
 *
 * Its record is what the caller gave. That is whole quads in whole cache lines, so that a narrow
 * phase writes few lines and a kernel gathers them as it does bodies. Padding has a record of
 * zeros.
 *
 * A gap that the caller gave waits in the record, so that setting one touches no slot. The next
 * step takes it, and leaves NaN there.
 *
 * Its history is what one step leaves to the next. It stays in the slot, and is taken out only to
 * be read or moved. Each point has its gap, then its warm start, then the step's total impulses. */
#ifndef CAROM_KERNELS_RECORD_H
#define CAROM_KERNELS_RECORD_H

#include <stddef.h>

enum {
    RECORD_NORMAL,
    RECORD_FRICTION = 3,
    RECORD_RESTITUTION,
    RECORD_ROLLING,
    RECORD_COUNT = 11, /* of points, in 3D */
    MOST_RECORD_REALS = 48
};

static inline size_t record_surface(size_t dimensions)
{
    return dimensions == 2 ? 2 : 8;
}

/* `end` is 0 for body A, and 1 for B. */
static inline size_t record_arm(size_t dimensions, size_t point, size_t end)
{
    return dimensions == 2 ? 8 + 4 * point + 2 * end : 12 + 8 * point + 4 * end;
}

/* In 2D the radii lie in place of the arms. */
static inline size_t record_radius(size_t dimensions, size_t end)
{
    return (dimensions == 2 ? 8 : 6) + end;
}

static inline size_t record_gap(size_t dimensions, size_t point)
{
    return dimensions == 2 ? 6 + point : record_arm(dimensions, point, 0) + 3;
}

static inline size_t record_reals(size_t dimensions)
{
    return dimensions == 2 ? 16 : MOST_RECORD_REALS;
}

enum { HISTORY_GAP, HISTORY_WARM, MOST_HISTORY_REALS = 15 };

/* A list of impulses is jn, then the components of jt, then those of jr. */
static inline size_t history_impulses(size_t dimensions)
{
    return dimensions == 2 ? 3 : 7;
}

/* For one point. */
static inline size_t history_reals(size_t dimensions)
{
    return HISTORY_WARM + 2 * history_impulses(dimensions);
}

#endif
