/* The side that parts two boxes best gives the normal. The other box's facing side is cut to that
 * one's width, and its two ends are the points. */
#include "boxes.h"

struct side {
    struct vector normal; /* outwards */
    double height, half_width, separation;
};

static struct side side_of(const struct oriented_box *box, size_t axis, struct vector towards)
{
    return (struct side){times(box->axis[axis], dot_xy(box->axis[axis], towards) < 0 ? -1 : 1),
                         box->half[axis], box->half[1 - axis], 0};
}

static struct side parting_side(const struct oriented_box *own, const struct oriented_box *other)
{
    const struct vector between = minus(other->centre, own->centre);
    struct side sides[2];
    for (size_t k = 0; k < 2; k++) {
        sides[k] = side_of(own, k, between);
        sides[k].separation = dot_xy(between, sides[k].normal) - own->half[k] -
                              fabs(dot_xy(other->axis[0], own->axis[k])) * other->half[0] -
                              fabs(dot_xy(other->axis[1], own->axis[k])) * other->half[1];
    }
    return sides[sides[1].separation >= sides[0].separation];
}

size_t collide_boxes_2d(const struct oriented_box *a, const struct oriented_box *b, double reach,
                        double slop, struct contact_point manifold[CAROM_MAX_POINTS])
{
    const struct side of_a = parting_side(a, b), of_b = parting_side(b, a);
    if (of_a.separation > reach + slop || of_b.separation > reach)
        return 0;
    const bool on_a = of_a.separation > of_b.separation + slop; /* or rounding would choose */
    const struct oriented_box *own = on_a ? a : b, *other = on_a ? b : a;
    const struct side side = on_a ? of_a : of_b;
    const struct vector n = side.normal, between = minus(other->centre, own->centre);
    const struct side facing = side_of(
        other, fabs(dot_xy(other->axis[1], n)) >= fabs(dot_xy(other->axis[0], n)), times(n, -1));

    const struct vector middle = plus(between, times(facing.normal, facing.height));
    const struct vector along = times(left_of(facing.normal), -1);
    const double slope = cross_z(n, along), offset = cross_z(n, middle);
    const double ends[2] = {fmax(-facing.half_width, (-side.half_width - offset) / slope),
                            fmin(facing.half_width, (side.half_width - offset) / slope)};
    if (!(ends[0] <= ends[1]))
        return 0;
    for (size_t k = 0; k < 2; k++)
        manifold[k] =
            contact_on_side(on_a, n, side.height, plus_times(middle, ends[k], along), between);
    return 2;
}
