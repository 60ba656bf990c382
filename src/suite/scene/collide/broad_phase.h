/* Finds the pairs of shapes that come near each other. The work grows as n log n plus the pairs,
 * whatever the shapes' places, sizes and common motions. Each plane is a search of its own. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_BROAD_PHASE_H
#define CAROM_SUITE_SCENE_COLLIDE_BROAD_PHASE_H

#include "geometry.h"

/* How a set's box repeats. `across[k]` measures a point in edges k. Both are 0 for an edge that
 * does not repeat. */
struct period {
    size_t dimensions;
    struct vector corner, edge[MOST_AXES], across[MOST_AXES];
    double boxes_per_unit; /* the most edges that a unit of length spans; 0 if none repeats */
};

static inline struct vector period_shift(const struct period *period,
                                         const int32_t image[MOST_AXES])
{
    return plus_times(plus_times(times(period->edge[0], image[0]), image[1], period->edge[1]),
                      image[2], period->edge[2]);
}

/* Body a, and the image of body b that lies so many edges along. Always a > b. */
struct pair {
    uint32_t a, b;
    int32_t image[MOST_AXES];
};

static inline uint64_t pair_key(uint32_t a, uint32_t b)
{
    return (uint64_t)a << 32 | b;
}

/* By a, then b, then the image. */
static inline int compare_pairs(const struct pair *p, const struct pair *q)
{
    if (p->a != q->a || p->b != q->b)
        return pair_key(p->a, p->b) < pair_key(q->a, q->b) ? -1 : 1;
    for (size_t k = 0; k < MOST_AXES; k++)
        if (p->image[k] != q->image[k])
            return p->image[k] - q->image[k];
    return 0;
}

/* A shape that is widened by a margin, and moves in a straight line. */
struct swept_shape {
    struct shape shape;
    double margin;
    struct vector travel;
};

struct pair_search {
    struct period period;
    size_t bodies;
    struct swept_shape *swept;
    bool (*keep)(const void *context, struct pair pair); /* null keeps all */
    const void *context;
    size_t most; /* it fails when it finds more */

    struct pair *pairs;
    size_t count, room;
    size_t work; /* shapes sorted and bounds compared, so far */
};

/* With zeros for the set's shapes. Returns false if memory ran out. Release it either way. */
bool search_open(struct pair_search *search, const struct set *set);
void search_release(struct pair_search *search);

/* Replaces the pairs by those that overlap at some moment, in order, and some that nearly do. Two
 * fixed shapes are never a pair. A plane must be fixed, and lie along every periodic edge. */
bool find_near_pairs(struct pair_search *search, struct failure *failure);

/* Of a pair's second shape: b itself, or else `room` with the image in it. */
static inline const struct shape *image_of(const struct pair_search *search, const struct shape *b,
                                           const struct pair *pair, struct shape *room)
{
    if (!(pair->image[0] | pair->image[1] | pair->image[2]))
        return b;
    *room = *b;
    room->centre = plus(b->centre, period_shift(&search->period, pair->image));
    return room;
}

#endif
