/* How a set's box repeats. */
#ifndef CAROM_SUITE_SCENE_PERIOD_H
#define CAROM_SUITE_SCENE_PERIOD_H

#include "plane.h"
#include "suite/set/set.h"

/* `across[k]` measures a point in edges k. Both are 0 for an edge that does not repeat. */
struct period {
    struct point corner, edge[2], across[2];
};

static inline struct period period_of(const struct box *box)
{
    struct period period = {.corner = {box->x, box->y}};
    const struct point edges[2] = {{box->lx, 0}, {box->xy, box->ly}};
    for (size_t k = 0; k < 2; k++) {
        if (!box->periodic[k])
            continue;
        period.edge[k] = edges[k];
        period.across[k] = times(edges[k], 1 / dot(edges[k], edges[k]));
    }
    if (box->periodic[0] && box->periodic[1]) {
        /* The least tilt that gives the same images leaves the box at its widest. */
        const double tilt = period.edge[1].x = box->xy - box->lx * floor(box->xy / box->lx + 0.5);
        period.across[0] = (struct point){1 / box->lx, -tilt / (box->lx * box->ly)};
        period.across[1] = (struct point){0, 1 / box->ly};
    }
    return period;
}

static inline double period_fraction(const struct period *period, struct point point, size_t edge)
{
    return dot(minus(point, period->corner), period->across[edge]);
}

static inline struct point period_shift(const struct period *period, double first, double second)
{
    return plus(times(period->edge[0], first), times(period->edge[1], second));
}

#endif
