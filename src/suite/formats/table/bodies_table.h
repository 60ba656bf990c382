/* The table of bodies. */
#ifndef CAROM_SUITE_FORMATS_TABLE_BODIES_TABLE_H
#define CAROM_SUITE_FORMATS_TABLE_BODIES_TABLE_H

#include "reading.h"

/* The set's body columns, then its shape columns, then what is converted or only checked. */
enum body_key {
    KEY_SHAPE = BODY_COLUMNS_2D,
    KEY_X = KEY_SHAPE + SHAPE_X,
    KEY_Y = KEY_SHAPE + SHAPE_Y,
    KEY_RADIUS = KEY_SHAPE + SHAPE_RADIUS,
    KEY_LENGTH = KEY_SHAPE + SHAPE_LENGTH,
    KEY_ANGLE = KEY_SHAPE + SHAPE_ANGLE,
    KEY_MASS = KEY_SHAPE + SHAPE_COLUMNS_2D,
    KEY_INERTIA,
    KEY_DIAMETER,
    KEY_DENSITY,
    KEY_ID,
    KEY_Z,
    KEY_VZ,
    KEY_OMEGAX,
    KEY_OMEGAY,
    KEY_STEP_MOVE, /* what a step gave: three columns */
    BODY_KEYS = KEY_STEP_MOVE + VELOCITIES
};

struct table bodies_table(const char *path);
bool read_bodies_table(struct reading *reading, struct table *table, struct failure *failure);

/* The velocities and kicks in the current row of a table of bodies. */
bool read_motion(struct table *table, struct set *set, size_t row, struct failure *failure);

double inverse_inertia_of(const struct reading *reading, size_t row, double inverse_mass);

static inline bool gives_mass(const struct table *bodies)
{
    return table_has(bodies, KEY_MASS) || table_has(bodies, BODY_INV_MASS);
}

static inline bool gives_radius(const struct table *bodies)
{
    return table_has(bodies, KEY_RADIUS) || table_has(bodies, KEY_DIAMETER);
}

#endif
