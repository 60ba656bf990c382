/* A body's inverse inertia, and its kinetic energy, in double precision. */
#ifndef CAROM_LIB_COLUMNS_INERTIA_H
#define CAROM_LIB_COLUMNS_INERTIA_H

#include "kernels/precision.h"
#include "space.h"

/* A symmetric tensor is xx, yy, zz, xy, xz and yz. */
enum { TENSOR_ENTRIES = 6 };

struct principal_axes {
    double value[3], axis[3][3]; /* in no order; axis[k] is a unit vector */
};

struct principal_axes principal_axes_of(const double tensor[TENSOR_ENTRIES]);

/* Along an axis that cannot move, a body has no energy that a solve could change. A value that is
 * within the precision's rounding of 0 marks such an axis. In 2D only the first entry is read. */
double kinetic_energy(const struct space *space, const double *velocity, double inv_mass,
                      const double *inv_inertia, enum precision precision);

#endif
