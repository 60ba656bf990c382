/* Which columns hold a body's and a contact's vectors, in 2D and in 3D. Code that treats each
 * component alike reads this, and so serves both. */
#ifndef CAROM_LIB_COLUMNS_SPACE_H
#define CAROM_LIB_COLUMNS_SPACE_H

#include "kernels/columns.h"

#include <stddef.h>

enum { MOST_AXES = 3, MOST_VELOCITIES = 6, MOST_IMPULSES = 4, MOST_SPINS = 3 };

struct space {
    size_t dimensions;
    size_t velocities; /* the linear ones, then the spins */
    size_t spins;      /* and so components of a rolling impulse */
    size_t impulses;   /* jn, then the components of jt */
    size_t quads;      /* of reals in a body, and about its work and memory beside one in 2D */

    enum body_column velocity[MOST_VELOCITIES], kick[MOST_VELOCITIES];
    enum body_output out_velocity[MOST_VELOCITIES], out_move[MOST_VELOCITIES];
    enum contact_column normal[MOST_AXES], arm_a[MOST_AXES], arm_b[MOST_AXES];
    enum contact_column impulse[MOST_IMPULSES], surface[MOST_IMPULSES - 1], rolling[MOST_SPINS];
    enum contact_output out_impulse[MOST_IMPULSES], out_warm_impulse[MOST_IMPULSES];
    enum contact_output out_rolling[MOST_SPINS], out_warm_rolling[MOST_SPINS];

    /* Masks of all that it has, but for the limits of a step. */
    column_mask body_columns, body_outputs, contact_columns, contact_outputs;
};

extern const struct space space_2d, space_3d;

#endif
