/* Finds the pairs of shapes that come near each other. The work grows as n log n plus the pairs,
 * whatever the shapes' places, sizes and common motions. Each plane is a search of its own. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_BROAD_PHASE_H
#define CAROM_SUITE_SCENE_COLLIDE_BROAD_PHASE_H

#include "geometry.h"
#include "period.h"

/* Body a, and the image of body b that lies so many edges along. Always a > b. */
struct pair {
    uint32_t a, b;
    int32_t image[DIMENSIONS];
};

/* By a, then b, then the image. */
int compare_pairs(const struct pair *p, const struct pair *q);

static inline body_shape image_of_b(const body_shape *shapes, const struct period *period,
                                    struct pair pair)
{
    body_shape b = shapes[pair.b];
    b.centre = plus(b.centre, period_shift(period, pair.image));
    return b;
}

/* Free the pairs. */
struct pair_list {
    struct pair *pairs;
    size_t count, room;
    size_t most; /* a search fails when it finds more; 0 for the limit of a set */
    size_t work; /* shapes sorted and bounds compared, by all the searches into this list */
};

struct pair_search {
    size_t bodies;
    const body_shape *shapes;
    const double *margins;       /* each shape is first widened by its own */
    const struct point *travels; /* and moves in a straight line by this; may be null */
    const struct period *period;
    bool (*keep)(const struct pair_search *search, struct pair pair); /* null keeps all */
    const void *context;
};

/* Replaces the list by the pairs that overlap at some moment, in order, and some that nearly do.
 * Two fixed shapes are never a pair. A plane must be fixed, and lie along every periodic edge. */
bool find_near_pairs(const struct pair_search *search, struct pair_list *list,
                     struct failure *failure);

#endif
