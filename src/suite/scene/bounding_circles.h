/* Covers shapes with circles, a long one with a row of them, so that it is near only to what lies
 * along it. */
#ifndef CAROM_SUITE_SCENE_BOUNDING_CIRCLES_H
#define CAROM_SUITE_SCENE_BOUNDING_CIRCLES_H

#include "broad_phase.h"
#include "narrow_phase.h"

/* Each shape is first widened by its margin. Free the circles either way. */
bool bound_with_circles(const struct capsule *shapes, const double *margins, size_t count,
                        const struct period *period, struct circle **circles, size_t *circle_count,
                        struct failure *failure);

#endif
