#include "bounding_circles.h"

#include <stdlib.h>

struct subdivision {
    double half_piece; /* the least, unless a shape would then have more than `most` pieces */
    size_t most;
};

static size_t pieces_of(const struct capsule *shape, double margin, struct subdivision subdivision)
{
    if (shape->half_length == 0)
        return 1;
    const double pieces = shape->half_length / fmax(subdivision.half_piece, shape->radius + margin);
    return pieces < (double)subdivision.most ? (size_t)pieces + 1 : subdivision.most;
}

/* Pieces are about as large as the mean shape is thick, but their number stays linear: the longest
 * shapes give way first. Returns that number. */
static size_t plan_subdivision(const struct capsule *shapes, const double *margins, size_t count,
                               struct subdivision *subdivision)
{
    const size_t budget = 8 * count + 32;
    *subdivision = (struct subdivision){0, 4 * count + 16};
    for (size_t k = 0; k < count; k++)
        subdivision->half_piece += (shapes[k].radius + margins[k]) / (double)count;
    for (;; subdivision->most /= 2) {
        size_t total = 0;
        for (size_t k = 0; k < count; k++)
            total += pieces_of(&shapes[k], margins[k], *subdivision);
        if (total <= budget)
            return total;
    }
}

static bool fits_the_box(const struct period *period, const struct circle *circle,
                         struct point centre, struct failure *failure)
{
    for (size_t k = 0; k < 2; k++) {
        const double boxes_per_unit = norm(period->across[k]);
        if (!isfinite(boxes_per_unit))
            return FAIL(failure, "the periodic box has no width");
        if (2 * circle->radius * boxes_per_unit > 1)
            return FAIL(failure,
                        "the body at (%g, %g) reaches %g across, and the periodic box is only %g "
                        "wide; are the radii right?",
                        centre.x, centre.y, 2 * circle->radius, 1 / boxes_per_unit);
        if (fabs(period_fraction(period, circle->centre, k)) > MOST_BOXES_AWAY)
            return FAIL(failure, "the body at (%g, %g) is more than %d periodic boxes away",
                        centre.x, centre.y, MOST_BOXES_AWAY);
    }
    return true;
}

bool bound_with_circles(const struct capsule *shapes, const double *margins, size_t count,
                        const struct period *period, struct circle **circles, size_t *circle_count,
                        struct failure *failure)
{
    const double largest = 1e150; /* squares must stay finite */
    struct subdivision subdivision;
    *circle_count = plan_subdivision(shapes, margins, count, &subdivision);
    struct circle *circle = *circles = calloc(*circle_count + 1, sizeof *circle);
    if (!circle)
        return FAIL(failure, "out of memory finding contacts");
    for (uint32_t body = 0; body < count; body++) {
        const struct capsule *shape = &shapes[body];
        const double extent = fabs(shape->centre.x) + fabs(shape->centre.y) + shape->half_length;
        if (!(extent + shape->radius + margins[body] < largest))
            return FAIL(failure, "the body at (%g, %g) reaches past %g; use units nearer 1",
                        shape->centre.x, shape->centre.y, largest);
        const size_t pieces = pieces_of(shape, margins[body], subdivision);
        const double half = shape->half_length / (double)pieces, rounding = 0x1p-46 * extent;
        for (size_t k = 0; k < pieces; k++, circle++) {
            const double along = (double)(2 * k + 1) * half - shape->half_length;
            *circle = (struct circle){plus(shape->centre, times(shape->axis, along)),
                                      half + shape->radius + margins[body] + rounding, body};
            if (!fits_the_box(period, circle, shape->centre, failure))
                return false;
        }
    }
    return true;
}
