/* The side that parts two boxes best gives the normal. The other box's facing side is cut to that
 * one's width, and its two ends are the points. */
#include "boxes.h"

struct oriented_box {
    struct vector centre, axis[2];
    double half[2];
};

struct side {
    struct vector normal; /* outwards */
    double height, half_width, separation;
};

struct shape capsule_around_box(const struct set *set, size_t body)
{
    struct shape shape = geometry_2d.shape_of(set, body);
    const struct vector corner = {fmin(shape.half_length, shape.radius), shape.radius, 0};
    shape.half_length -= corner.x;
    shape.radius = norm(corner);
    return shape;
}

static struct oriented_box box_of(const struct set *set, size_t body, const struct shape *around)
{
    return (struct oriented_box){
        around->centre,
        {around->axis, left_of(around->axis)},
        {set_shape_value(set, SHAPE_LENGTH, body) / 2, set->shape[SHAPE_RADIUS][body]}};
}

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

/* Fills in each point, with its separation as the distance. Returns 0 or 2. */
static size_t collide_boxes(const struct oriented_box *a, const struct oriented_box *b, double slop,
                            struct contact_point manifold[2])
{
    const struct side of_a = parting_side(a, b), of_b = parting_side(b, a);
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
    for (size_t k = 0; k < 2; k++) {
        const struct vector end = plus(middle, times(along, ends[k]));
        const double separation = dot_xy(end, n) - side.height;
        const struct vector arm = minus(end, times(n, separation)), other_arm = minus(end, between);
        manifold[k] = (struct contact_point){.normal = on_a ? times(n, -1) : n,
                                             .arm_a = on_a ? arm : other_arm,
                                             .arm_b = on_a ? other_arm : arm,
                                             .distance = separation,
                                             .flat = on_a ? SIDE_OF_A : SIDE_OF_B};
    }
    return 2;
}

/* Of the thinner, where a segment does not count. */
static double half_thickness(const struct oriented_box *a, const struct oriented_box *b)
{
    const double of_a = fmin(a->half[0], a->half[1]), of_b = fmin(b->half[0], b->half[1]);
    return of_a > 0 && (of_a < of_b || of_b == 0) ? of_a : of_b;
}

bool add_box_contacts(const struct set *set, const struct shape *around_a,
                      const struct shape *around_b, struct pair pair, struct movement movement,
                      struct contact_list *contacts, struct failure *failure)
{
    const struct oriented_box a = box_of(set, pair.a, around_a), b = box_of(set, pair.b, around_b);
    const double thickness = half_thickness(&a, &b), slop = 1e-3 * thickness,
                 near = 0.04 * thickness;
    struct contact_point manifold[2];
    for (size_t k = 0, count = collide_boxes(&a, &b, slop, manifold); k < count; k++) {
        const double separation = manifold[k].distance;
        /* A point may near the line of a side and yet pass the box by. */
        const bool comes_near =
            separation <= near ||
            (separation + movement.dt * normal_velocity(pair, &manifold[k], movement.of) <= near &&
             geometry_2d.time_of_impact(
                 &(struct moving_pair){*around_a, *around_b, movement.of[pair.a],
                                       movement.of[pair.b]},
                 movement.dt, around_a->radius + around_b->radius + near, slop) <= movement.dt);
        if (comes_near && !contact_list_add(contacts, pair, &manifold[k],
                                            (struct clearance){thickness, slop, near, false},
                                            separation, failure))
            return false;
    }
    return true;
}
