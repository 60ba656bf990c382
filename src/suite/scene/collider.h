/* A body as it is typed on the command line. */
#ifndef CAROM_SUITE_SCENE_COLLIDER_H
#define CAROM_SUITE_SCENE_COLLIDER_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

struct collider {
    double x, y, radius, length, angle, mass, inertia, velocity[VELOCITIES];
    bool wall; /* a fixed line without end */
};

/* From "mass=2,vx=1" or "wall,angle=0.3". */
bool collider_parse(struct collider *collider, const char *text, enum precision precision,
                    struct failure *failure);

#endif
