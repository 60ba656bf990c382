/* How a set's box repeats. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_PERIOD_H
#define CAROM_SUITE_SCENE_COLLIDE_PERIOD_H

#include "suite/scene/motion.h"

/* `across[k]` measures a point in edges k. Both are 0 for an edge that does not repeat. */
struct period {
    size_t dimensions;
    struct vector corner, edge[MOST_AXES], across[MOST_AXES];
    double boxes_per_unit; /* the most edges that a unit of length spans; 0 if none repeats */
};

static inline struct period period_of(const struct set *set)
{
    const struct box *box = &set->box;
    const size_t dimensions = set_space(set)->dimensions;
    double given[][MOST_AXES] = {{box->lx, box->yx, box->zx},
                                 {box->xy, box->ly, box->zy},
                                 {box->xz, box->yz, box->lz},
                                 {box->x, box->y, box->z}};
    for (size_t row = 0; row <= MOST_AXES; row++)
        for (size_t k = dimensions; k < MOST_AXES; k++)
            given[row][k] = 0;
    struct period period = {dimensions, .corner = vector_from(given[MOST_AXES])};
    /* Gram and Schmidt's: the direction and size of what each edge has beyond those before it. */
    struct vector upright[MOST_AXES];
    double height[MOST_AXES];
    for (size_t k = 0; k < dimensions; k++) {
        if (!box->periodic[k])
            continue;
        struct vector edge = vector_from(given[k]), own = edge;
        for (size_t j = k; j-- > 0;) {
            if (!box->periodic[j])
                continue;
            /* The least tilt that gives the same images leaves the box at its widest. */
            edge =
                minus(edge, times(period.edge[j], floor(dot(edge, upright[j]) / height[j] + 0.5)));
            own = minus(own, times(upright[j], dot(own, upright[j])));
        }
        period.edge[k] = edge;
        height[k] = norm(own);
        upright[k] = divided(own, height[k]);
        period.across[k] = divided(upright[k], height[k]);
        for (size_t j = 0; j < k; j++)
            period.across[j] =
                minus(period.across[j], times(period.across[k], dot(period.across[j], edge)));
    }
    for (size_t k = 0; k < dimensions; k++)
        period.boxes_per_unit += norm(period.across[k]);
    return period;
}

static inline struct vector period_shift(const struct period *period,
                                         const int32_t image[MOST_AXES])
{
    return plus_times(plus_times(times(period->edge[0], image[0]), image[1], period->edge[1]),
                      image[2], period->edge[2]);
}

#endif
