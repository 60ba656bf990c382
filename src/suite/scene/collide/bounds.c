#include "bounds.h"

static double lesser(double x, double y)
{
    return x < y ? x : y;
}

static double greater(double x, double y)
{
    return x > y ? x : y;
}

struct bounds bounds_around(const struct bounds *a, const struct bounds *b, struct frame frame)
{
    struct bounds both = {.frame = frame, .radius = lesser(a->radius, b->radius)};
    for (size_t end = 0; end < ENDS; end++) {
        const struct point origin = a->at[end].centre, offset = minus(b->at[end].centre, origin);
        struct point centre = origin, size = magnitudes(origin);
        double half[DIMENSIONS];
        EACH_AXIS (k) {
            const struct point axis = frame_axis(frame, k);
            const double of_a = bounds_extent(a, end, axis) + (a->radius - both.radius);
            const double of_b = bounds_extent(b, end, axis) + (b->radius - both.radius);
            const double low = lesser(-of_a, in_frame(frame, offset, k) - of_b);
            const double high = greater(of_a, in_frame(frame, offset, k) + of_b);
            centre = plus(centre, times(axis, (low + high) / 2));
            half[k] = (high - low) / 2;
            size = plus(size, times(magnitudes(axis), 4 * half[k]));
        }
        both.at[end].centre = centre;
        /* Axis by axis, or a column of shapes far out along x would swell along y too. */
        EACH_AXIS (k)
            both.at[end].half[k] = half[k] + 0x1p-51 * dot(size, magnitudes(frame_axis(frame, k)));
    }
    return both;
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
    const struct cuboid *p = a->at, *q = b->at;
    const struct point offset[ENDS] = {minus(minus(p[0].centre, q[0].centre), shift),
                                       minus(minus(p[1].centre, q[1].centre), shift)};
    const double radii = a->radius + b->radius;
    if (is_same_frame(a->frame, b->frame)) {
        EACH_AXIS (k)
            if (is_clear(in_frame(a->frame, offset[0], k), radii + p[0].half[k] + q[0].half[k],
                         in_frame(a->frame, offset[1], k), radii + p[1].half[k] + q[1].half[k]))
                return false;
    } else {
        EACH_AXIS (k) /* across their lengths first */
            if (is_clear_along(a, b, offset, frame_axis(a->frame, UP - k)) ||
                is_clear_along(a, b, offset, frame_axis(b->frame, UP - k)))
                return false;
    }

    /* The line of the centres at their nearest parts what is round, or passes by. */
    const struct point travel = minus(offset[AT_END], offset[AT_START]);
    if (radii + taxicab_norm(travel) < (p->half[UP] + q->half[UP]) / 2)
        return true;
    const struct point nearest = nearest_to_origin(offset[AT_START], travel);
    const double distance = norm(nearest), underflowing = 1e-150;
    return distance <= radii || distance < underflowing ||
           !is_clear_along(a, b, offset, times(nearest, 1 / distance));
}
