/* The bounding volume of the broad phase: a rectangle with a radius around it, at the start of a
 * motion and at its end. It fits one capsule exactly, however long or large. Both ends are kept, so
 * that shapes which move together stay as far apart as they were. */
#ifndef CAROM_SUITE_SCENE_BOUNDS_H
#define CAROM_SUITE_SCENE_BOUNDS_H

#include "plane.h"

enum { AT_START, AT_END, ENDS };

struct bounds {
    struct point axis;
    double radius;
    struct rectangle {
        struct point centre;
        double half[2]; /* along the axis, and across it */
    } at[ENDS];
};

/* From its centre, along a unit direction, without the radius. */
static inline double bounds_extent(const struct bounds *bounds, size_t end, struct point direction)
{
    return fabs(dot(bounds->axis, direction)) * bounds->at[end].half[0] +
           fabs(cross(bounds->axis, direction)) * bounds->at[end].half[1];
}

/* Holds both, with room for its own rounding. */
struct bounds bounds_around(const struct bounds *a, const struct bounds *b, struct point axis);

/* False only if a and the shifted b stay apart throughout the motion. */
bool bounds_may_touch(const struct bounds *a, const struct bounds *b, struct point shift);

#endif
