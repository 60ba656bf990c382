/* What the passes of a step share at a single point in space and on a face. Each first
 * includes its model. */
#ifndef CAROM_KERNELS_PASSES_SOFT_SPACE_H
#define CAROM_KERNELS_PASSES_SOFT_SPACE_H

#include "soft.h"

INLINE struct vec3 count_vector(enum update update, struct slots at, size_t x, struct vec3 impulse)
{
    return (struct vec3){count_impulse(update, at, x, impulse.x),
                         count_impulse(update, at, x + 1, impulse.y),
                         count_impulse(update, at, x + 2, impulse.z)};
}

/* Resists that relative spin, and returns the change of the rolling impulse. */
INLINE struct vec3 count_rolling(enum update update, struct slots at, struct vec3 spin)
{
    const struct vec3 jr =
        rolling_impulse(load_vector(at, working_field(update, IMPULSE_R)), load_field(at, FIELD_MR),
                        spin, load_field(at, FIELD_ROLLING) * load_working(update, at, IMPULSE_N));
    return count_vector(update, at, IMPULSE_R, jr);
}

/* Between vectors and lists, such as the list of impulses. */
INLINE struct vec3 vector_at(const vec *list)
{
    return (struct vec3){list[0], list[1], list[2]};
}

INLINE void put_vector(vec *list, struct vec3 value)
{
    list[0] = value.x;
    list[1] = value.y;
    list[2] = value.z;
}

#endif
