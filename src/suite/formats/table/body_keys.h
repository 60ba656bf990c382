/* The columns that a table of bodies may have. */
#ifndef CAROM_SUITE_FORMATS_TABLE_BODY_KEYS_H
#define CAROM_SUITE_FORMATS_TABLE_BODY_KEYS_H

#include "reading.h"

/* The set's body columns, then its shape columns, then what is converted or only carried. */
enum body_key {
    KEY_SHAPE = BODY_COLUMNS,
    KEY_X = KEY_SHAPE + SHAPE_X,
    KEY_Y = KEY_SHAPE + SHAPE_Y,
    KEY_Z = KEY_SHAPE + SHAPE_Z,
    KEY_RADIUS = KEY_SHAPE + SHAPE_RADIUS,
    KEY_LENGTH = KEY_SHAPE + SHAPE_LENGTH,
    KEY_ANGLE = KEY_SHAPE + SHAPE_ANGLE,
    KEY_MASS = KEY_SHAPE + SHAPE_COLUMNS,
    KEY_INERTIA,
    KEY_INERTIA_XX, /* and the rest of the tensor */
    KEY_DIAMETER = KEY_INERTIA_XX + TENSOR_ENTRIES,
    KEY_DENSITY,
    KEY_ID,
    KEY_STEP_MOVE, /* what a step gave, in the order of the velocities */
    BODY_KEYS = KEY_STEP_MOVE + MOST_VELOCITIES
};

static inline bool gives_mass(const struct table *bodies)
{
    return table_has(bodies, KEY_MASS) || table_has(bodies, BODY_INV_MASS);
}

static inline bool gives_radius(const struct table *bodies)
{
    return table_has(bodies, KEY_RADIUS) || table_has(bodies, KEY_DIAMETER);
}

#endif
