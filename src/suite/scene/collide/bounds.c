#include "bounds.h"

static struct vector greater(struct vector a, struct vector b)
{
    return (struct vector){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static struct vector first_axis(struct frame frame)
{
    return (struct vector){frame.cosine, frame.sine, 0};
}

/* The half edges of the upright cuboid around one that is turned to that axis. */
static struct vector half_around(struct vector half, struct vector axis)
{
    const double c = fabs(axis.x), s = fabs(axis.y);
    return s == 0 ? half
                  : (struct vector){c * half.x + s * half.y, s * half.x + c * half.y, half.z};
}

/* From its centre along each axis of `outer`'s frame, with what it has beyond that one's radius. */
static inline struct vector reach_within(const struct bounds *outer, const struct bounds *own,
                                         size_t end)
{
    const double more = own->radius - outer->radius;
    return plus(half_around(own->at[end].half, in_frame(outer->frame, first_axis(own->frame))),
                (struct vector){more, more, more});
}

struct bounds bounds_around(const struct bounds *a, const struct bounds *b, struct frame frame)
{
    struct bounds both = {.frame = frame, .radius = a->radius < b->radius ? a->radius : b->radius};
    const struct frame back = {frame.cosine, -frame.sine};
    for (size_t end = 0; end < ENDS; end++) {
        const struct vector origin = a->at[end].centre,
                            offset = in_frame(frame, minus(b->at[end].centre, origin));
        const struct vector of_a = reach_within(&both, a, end), of_b = reach_within(&both, b, end);
        const struct vector below = greater(of_a, minus(of_b, offset)),
                            above = greater(of_a, plus(of_b, offset));
        const struct vector half = times(plus(above, below), 0.5);
        /* Axis by axis, or a column of shapes far out along x would swell along y too. */
        const struct vector size =
            plus_times(magnitudes(origin), 4, half_around(half, first_axis(frame)));
        both.at[end] =
            (struct cuboid){plus_times(origin, 0.5, in_frame(back, minus(above, below))),
                            plus_times(half, 0x1p-51, half_around(size, first_axis(frame)))};
    }
    return both;
}

/* Whether an axis of `own` parts the two. `axis` is the first of either, in the other's frame. */
__attribute__((always_inline)) static inline bool is_parted(const struct bounds *own,
                                                            const struct bounds *other,
                                                            struct vector axis,
                                                            const struct vector offset[ENDS])
{
    const double radii = own->radius + other->radius;
    const struct vector from = in_frame(own->frame, offset[AT_START]),
                        to = in_frame(own->frame, offset[AT_END]);
    const struct vector start =
        plus(own->at[AT_START].half, half_around(other->at[AT_START].half, axis));
    const struct vector end = plus(own->at[AT_END].half, half_around(other->at[AT_END].half, axis));
    return is_clear(from.y, radii + start.y, to.y, radii + end.y) ||
           is_clear(from.x, radii + start.x, to.x, radii + end.x) ||
           is_clear(from.z, radii + start.z, to.z, radii + end.z);
}

bool bounds_may_touch(const struct bounds *a, const struct bounds *b, struct vector shift)
{
    const struct cuboid *p = a->at, *q = b->at;
    const struct vector offset[ENDS] = {minus(minus(p[0].centre, q[0].centre), shift),
                                        minus(minus(p[1].centre, q[1].centre), shift)};
    const struct vector axis = in_frame(a->frame, first_axis(b->frame));
    if (axis.y == 0 ? is_parted(a, b, unit_along(0), offset)
                    : is_parted(a, b, axis, offset) || is_parted(b, a, axis, offset))
        return false;

    /* The line of the centres at their nearest parts what is round, or passes by. */
    const double radii = a->radius + b->radius, underflowing = 1e-150;
    const struct vector travel = minus(offset[AT_END], offset[AT_START]);
    if (radii + taxicab_norm(travel) < (p->half.y + q->half.y) / 2)
        return true;
    const struct vector nearest = nearest_to_origin(offset[AT_START], travel);
    const double distance = norm(nearest);
    if (distance <= radii || distance < underflowing)
        return true;
    const struct vector way = times(nearest, 1 / distance);
    const struct vector in_a = magnitudes(in_frame(a->frame, way)),
                        in_b = magnitudes(in_frame(b->frame, way));
    return !is_clear(dot(offset[AT_START], way),
                     radii + dot(in_a, p[0].half) + dot(in_b, q[0].half), dot(offset[AT_END], way),
                     radii + dot(in_a, p[1].half) + dot(in_b, q[1].half));
}
