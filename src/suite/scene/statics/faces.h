/* The faces of a set's box. */
#ifndef CAROM_SUITE_SCENE_STATICS_FACES_H
#define CAROM_SUITE_SCENE_STATICS_FACES_H

#include "suite/scene/motion.h"

struct face {
    struct vector centre, normal; /* which points into the box */
    struct vector edge;           /* to the opposite face */
    double length;                /* in 2D */
};

/* The one at which that edge starts. Its normal is NaN if the box is flat, or there is none. */
struct face box_face(const struct set *set, size_t edge);

#endif
