/* Finds the circles that overlap, in time that is linear however much their sizes differ. */
#ifndef CAROM_SUITE_SCENE_BROAD_PHASE_H
#define CAROM_SUITE_SCENE_BROAD_PHASE_H

#include "period.h"
#include "suite/util/failure.h"

/* In a periodic box it may be no wider than the box, and at most MOST_BOXES_AWAY from it. */
struct circle {
    struct point centre;
    double radius;
    uint32_t body;
};

enum { MOST_BOXES_AWAY = 1000000 };

/* Body a, and the image of body b that lies so many edges along. Always a > b. */
struct pair {
    uint32_t a, b;
    int32_t image[2];
};

/* Returns false to end the search, having written the failure. */
typedef bool pair_visitor(void *context, struct pair pair, struct failure *failure);

/* Visits once each overlap of two bodies' circles, and perhaps some that miss by a rounding. */
bool visit_overlaps(const struct circle *circles, size_t count, const struct period *period,
                    pair_visitor *visit, void *context, struct failure *failure);

#endif
