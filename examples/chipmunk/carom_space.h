/* A drop-in step for Chipmunk 7: call carom_space_step where you called cpSpaceStep, and Carom
 * solves the contacts. Copy this file, carom_space.c and the folder carom_space into your project.
 * There is nothing to create or free. SPDX-License-Identifier: MIT */
#ifndef CAROM_SPACE_H
#define CAROM_SPACE_H

#include <carom.h>
#include <chipmunk/chipmunk.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whatever the status, the space can be stepped again, by this or by cpSpaceStep. */
carom_status carom_space_step(cpSpace *space, cpFloat dt);

/* Why the latest step failed, or "". It lasts until the next step or call on the solver. Unless
 * `body` is null, it receives a body that is at fault or touches the fault, or null. */
const char *carom_space_error(cpSpace *space, cpBody **body);

/* The space's solver, for its options of speed; null if memory ran out. Each step sets its
 * sub-steps, softness and bounce speed from the space. It is destroyed by cpSpaceFree, and by
 * cpSpaceUseSpatialHash, which should therefore come first. */
carom_solver *carom_space_solver(cpSpace *space);

#ifdef __cplusplus
}
#endif

#endif
