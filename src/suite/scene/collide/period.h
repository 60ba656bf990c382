/* How a set's box repeats. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_PERIOD_H
#define CAROM_SUITE_SCENE_COLLIDE_PERIOD_H

#include "point.h"

/* `across[k]` measures a point in edges k. Both are 0 for an edge that does not repeat. */
struct period {
    struct point corner, edge[DIMENSIONS], across[DIMENSIONS];
};

static inline struct period period_of(const struct box *box)
{
    const double corner[] = {box->x, box->y, box->z};
    const double edges[][3] = {
        {box->lx, box->yx, box->zx}, {box->xy, box->ly, box->zy}, {box->xz, box->yz, box->lz}};
    struct period period = {.corner = point_from(corner)};
    /* Gram and Schmidt's: the direction and size of what each edge has beyond those before it. */
    struct point upright[DIMENSIONS];
    double height[DIMENSIONS];
    for (size_t k = 0; k < DIMENSIONS; k++) {
        if (!box->periodic[k])
            continue;
        struct point edge = point_from(edges[k]), own = edge;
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
    return period;
}

static inline double period_fraction(const struct period *period, struct point point, size_t edge)
{
    return dot(minus(point, period->corner), period->across[edge]);
}

static inline struct point period_shift(const struct period *period,
                                        const int32_t image[DIMENSIONS])
{
    struct point shift = times(period->edge[0], image[0]);
    EACH_AXIS (k)
        shift = k > 0 ? plus(shift, times(period->edge[k], image[k])) : shift;
    return shift;
}

/* The most edges that a unit of length spans, all directions together. It is 0 if none repeats. */
static inline double boxes_per_unit(const struct period *period)
{
    double sum = 0;
    EACH_AXIS (k)
        sum += norm(period->across[k]);
    return sum;
}

#endif
