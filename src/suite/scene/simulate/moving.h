/* What a soft step's movement does to a body's place, and to all that turns with it. */
#ifndef CAROM_SUITE_SCENE_SIMULATE_MOVING_H
#define CAROM_SUITE_SCENE_SIMULATE_MOVING_H

#include "suite/scene/motion.h"

/* The body has its new velocity already, and a box in 3D its columns of orientation. Returns
 * whether that velocity or its tensor has changed, which the solver must then be told. */
bool move_body(struct set *set, size_t body, struct motion move);

#endif
