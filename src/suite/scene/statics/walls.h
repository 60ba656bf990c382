/* The walls that a file of grains does not record. */
#ifndef CAROM_SUITE_SCENE_STATICS_WALLS_H
#define CAROM_SUITE_SCENE_STATICS_WALLS_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

#include <math.h>

struct walls {
    bool at_faces; /* of the box, where it is not periodic; the top only if no body crosses it */
    double floor;  /* a height, which replaces the bottom face; or NaN */
};

static inline bool has_walls(struct walls walls)
{
    return walls.at_faces || !isnan(walls.floor);
}

/* To a set whose contacts find_contacts gave, with the same gap. The walls become its last bodies,
 * the floor first: fixed planes, or segments in 2D. Each is body a of its contacts. `is_bare` says
 * that there is a floor, and nothing touches it. */
bool add_walls(struct set *set, struct walls walls, double gap, bool *is_bare,
               struct failure *failure);

/* Where a floor would just touch the moving bodies. */
double lowest_reach(const struct set *set);

#endif
