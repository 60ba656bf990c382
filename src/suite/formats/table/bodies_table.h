/* The table of bodies. */
#ifndef CAROM_SUITE_FORMATS_TABLE_BODIES_TABLE_H
#define CAROM_SUITE_FORMATS_TABLE_BODIES_TABLE_H

#include "body_keys.h"

/* In 2D, z, vz, omega_x and omega_y are only checked, omega_z stands for omega, and other names of
 * 3D are the user's own. */
struct table bodies_table(const char *path, bool is_3d);
bool read_bodies_table(struct reading *reading, struct table *table, struct failure *failure);

/* The velocities and kicks in the current row of a table of bodies. */
bool read_motion(struct table *table, struct set *set, size_t row, struct failure *failure);

#endif
