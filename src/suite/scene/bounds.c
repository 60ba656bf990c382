#include "bounds.h"

static double lesser(double x, double y)
{
    return x < y ? x : y;
}

static double greater(double x, double y)
{
    return x > y ? x : y;
}

static struct point magnitudes(struct point point)
{
    return (struct point){fabs(point.x), fabs(point.y)};
}

struct bounds bounds_around(const struct bounds *a, const struct bounds *b, struct point axis)
{
    const struct point axes[2] = {axis, left_of(axis)};
    struct bounds both = {.axis = axis, .radius = lesser(a->radius, b->radius)};
    for (size_t end = 0; end < ENDS; end++) {
        const struct point origin = a->at[end].centre, offset = minus(b->at[end].centre, origin);
        struct point centre = origin, size = magnitudes(origin);
        double half[2];
        for (size_t k = 0; k < 2; k++) {
            const double of_a = bounds_extent(a, end, axes[k]) + (a->radius - both.radius);
            const double of_b = bounds_extent(b, end, axes[k]) + (b->radius - both.radius);
            const double low = lesser(-of_a, dot(offset, axes[k]) - of_b);
            const double high = greater(of_a, dot(offset, axes[k]) + of_b);
            centre = plus(centre, times(axes[k], (low + high) / 2));
            half[k] = (high - low) / 2;
            size = plus(size, times(magnitudes(axes[k]), 4 * half[k]));
        }
        /* Axis by axis, or a column of shapes far out along x would swell along y too. */
        both.at[end] = (struct rectangle){centre,
                                          {half[0] + 0x1p-51 * dot(size, magnitudes(axes[0])),
                                           half[1] + 0x1p-51 * dot(size, magnitudes(axes[1]))}};
    }
    return both;
}

/* Both the offset and the reach change linearly, so what is clear on one side at both ends of the
 * motion is clear throughout. */
static bool is_clear(double start, double start_reach, double end, double end_reach)
{
    const double rounding = 1 + 0x1p-46;
    return fabs(start) > rounding * start_reach && (start > 0 ? end : -end) > rounding * end_reach;
}

static bool is_clear_along(const struct bounds *a, const struct bounds *b,
                           const struct point offset[ENDS], struct point direction)
{
    double reach[ENDS];
    for (size_t end = 0; end < ENDS; end++)
        reach[end] = a->radius + b->radius + bounds_extent(a, end, direction) +
                     bounds_extent(b, end, direction);
    return is_clear(dot(offset[AT_START], direction), reach[AT_START],
                    dot(offset[AT_END], direction), reach[AT_END]);
}

bool bounds_may_touch(const struct bounds *a, const struct bounds *b, struct point shift)
{
    const struct rectangle *p = a->at, *q = b->at;
    const struct point offset[ENDS] = {minus(minus(p[0].centre, q[0].centre), shift),
                                       minus(minus(p[1].centre, q[1].centre), shift)};
    const double radii = a->radius + b->radius;
    if (a->axis.x == b->axis.x && a->axis.y == b->axis.y) {
        if (is_clear(dot(a->axis, offset[0]), radii + p[0].half[0] + q[0].half[0],
                     dot(a->axis, offset[1]), radii + p[1].half[0] + q[1].half[0]) ||
            is_clear(cross(a->axis, offset[0]), radii + p[0].half[1] + q[0].half[1],
                     cross(a->axis, offset[1]), radii + p[1].half[1] + q[1].half[1]))
            return false;
    } else if (is_clear_along(a, b, offset, left_of(a->axis)) ||
               is_clear_along(a, b, offset, left_of(b->axis)) ||
               is_clear_along(a, b, offset, a->axis) || is_clear_along(a, b, offset, b->axis)) {
        return false;
    }

    /* The line of the centres at their nearest parts what is round, or passes by. */
    const struct point travel = minus(offset[AT_END], offset[AT_START]);
    if (radii + fabs(travel.x) + fabs(travel.y) < (p->half[1] + q->half[1]) / 2)
        return true;
    const struct point nearest = nearest_to_origin(offset[AT_START], travel);
    const double distance = norm(nearest), underflowing = 1e-150;
    return distance <= radii || distance < underflowing ||
           !is_clear_along(a, b, offset, times(nearest, 1 / distance));
}
