/* The table of bodies. */
#ifndef CAROM_SUITE_FORMATS_TABLE_BODIES_TABLE_H
#define CAROM_SUITE_FORMATS_TABLE_BODIES_TABLE_H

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

/* In 2D, z, vz, omega_x and omega_y are only checked, omega_z stands for omega, and other names of
 * 3D are the user's own. */
struct table bodies_table(const char *path, bool is_3d);
bool read_bodies_table(struct reading *reading, struct table *table, struct failure *failure);

/* The velocities and kicks in the current row of a table of bodies. */
bool read_motion(struct table *table, struct set *set, size_t row, struct failure *failure);

/* Of a table of bodies in 2D: the key whose value in the current row leaves the plane, or -1.
 * `plane` is the first row's z, and must start as NaN. The row's radius says how far rounding may
 * have moved z. */
bool find_key_out_of_plane(struct table *table, double radius, double *plane, int *key,
                           struct failure *failure);

static inline bool gives_mass(const struct table *bodies)
{
    return table_has(bodies, KEY_MASS) || table_has(bodies, BODY_INV_MASS);
}

static inline bool gives_radius(const struct table *bodies)
{
    return table_has(bodies, KEY_RADIUS) || table_has(bodies, KEY_DIAMETER);
}

#endif
