/* Two bodies as they are typed on the command line. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_COLLIDER_H
#define CAROM_SUITE_SCENE_COLLIDE_COLLIDER_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

struct collider {
    double shape[SHAPE_COLUMNS], body[BODY_COLUMNS]; /* its row of a set */
    double mass, inertia;
    bool wall; /* a fixed line or plane without end */
};

/* From "mass=2,vx=1" or "wall,angle=0.3". Both are 3D if either has a word or a key of 3D. */
bool colliders_parse(struct collider colliders[2], enum space_index *space,
                     const char *const texts[2], enum precision precision, struct failure *failure);

#endif
