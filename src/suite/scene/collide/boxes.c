/* The side that parts two boxes best gives the normal. The other box's facing side is cut to that
 * one's width, and its two ends are the points. */
#include "boxes.h"

struct oriented_box {
    struct point centre, axis[2];
    double half[2];
};

struct side {
    struct point normal; /* outwards */
    double height, half_width, separation;
};

static struct capsule capsule_around_box(const struct set *set, size_t body)
{
    struct capsule shape = capsule_of(set, body);
    const struct point corner = {fmin(shape.half_length, shape.radius), shape.radius};
    shape.half_length -= corner.x;
    shape.radius = norm(corner);
    return shape;
}

static struct oriented_box box_of(const struct set *set, size_t body, struct capsule around)
{
    return (struct oriented_box){
        around.centre,
        {around.axis, left_of(around.axis)},
        {set_shape_value(set, SHAPE_LENGTH, body) / 2, set->shape[SHAPE_RADIUS][body]}};
}

static struct side side_of(const struct oriented_box *box, size_t axis, struct point towards)
{
    return (struct side){times(box->axis[axis], dot(box->axis[axis], towards) < 0 ? -1 : 1),
                         box->half[axis], box->half[1 - axis], 0};
}

static struct side parting_side(const struct oriented_box *own, const struct oriented_box *other)
{
    const struct point between = minus(other->centre, own->centre);
    struct side sides[2];
    for (size_t k = 0; k < 2; k++) {
        sides[k] = side_of(own, k, between);
        sides[k].separation = dot(between, sides[k].normal) - own->half[k] -
                              fabs(dot(other->axis[0], own->axis[k])) * other->half[0] -
                              fabs(dot(other->axis[1], own->axis[k])) * other->half[1];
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
    const struct point n = side.normal, between = minus(other->centre, own->centre);
    const struct side facing =
        side_of(other, fabs(dot(other->axis[1], n)) >= fabs(dot(other->axis[0], n)), times(n, -1));

    const struct point middle = plus(between, times(facing.normal, facing.height));
    const struct point along = times(left_of(facing.normal), -1);
    const double slope = cross(n, along), offset = cross(n, middle);
    const double ends[2] = {fmax(-facing.half_width, (-side.half_width - offset) / slope),
                            fmin(facing.half_width, (side.half_width - offset) / slope)};
    if (!(ends[0] <= ends[1]))
        return 0;
    for (size_t k = 0; k < 2; k++) {
        const struct point end = plus(middle, times(along, ends[k]));
        const double separation = dot(end, n) - side.height;
        const struct point arm = minus(end, times(n, separation)), other_arm = minus(end, between);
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

static bool add_contacts(const struct neighbours *neighbours, const struct set *set,
                         struct pair pair, struct movement movement, struct contact_list *contacts,
                         struct failure *failure)
{
    const struct moving_pair moving = {
        neighbours->shapes[pair.a], image_of_b(neighbours->shapes, &neighbours->period, pair),
        motion_of(movement.velocity, pair.a), motion_of(movement.velocity, pair.b)};
    const struct oriented_box a = box_of(set, pair.a, moving.a), b = box_of(set, pair.b, moving.b);
    const double thickness = half_thickness(&a, &b);
    struct step_contact contact = {
        .pair = pair, .clearance = {thickness, 1e-3 * thickness, 0.04 * thickness, false}};
    struct contact_point manifold[2];
    for (size_t k = 0, count = collide_boxes(&a, &b, contact.clearance.slop, manifold); k < count;
         k++) {
        contact.point = manifold[k];
        contact.separation = manifold[k].distance;
        const double near = contact.clearance.near;
        /* A point may near the line of a side and yet pass the box by. */
        const bool comes_near =
            contact.separation <= near ||
            (contact.separation + movement.dt * normal_velocity(&contact, movement.velocity) <=
                 near &&
             time_of_impact(&moving, movement.dt, moving.a.radius + moving.b.radius + near,
                            contact.clearance.slop) <= movement.dt);
        if (comes_near && !contact_list_add(contacts, &contact, failure))
            return false;
    }
    return true;
}

bool find_box_contacts(struct neighbours *neighbours, const struct set *set, double elapsed,
                       struct movement movement, struct contact_list *contacts,
                       struct failure *failure)
{
    neighbours->shape_of = capsule_around_box;
    neighbours->skin_per_radius = 0.15; /* the capsule is loose already */
    neighbours_follow(neighbours, set, elapsed);
    if (!neighbours_update(neighbours, movement.velocity, movement.dt, failure))
        return false;
    contacts->count = 0;
    for (size_t k = 0; k < neighbours->list.count; k++)
        if (!add_contacts(neighbours, set, neighbours->list.pairs[k], movement, contacts, failure))
            return false;
    contact_list_warm_start(contacts, set);
    return true;
}
