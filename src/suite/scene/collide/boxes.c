#include "boxes.h"

static struct vector half_edges(const struct set *set, size_t body)
{
    const double length = set_shape_value(set, SHAPE_LENGTH, body);
    return times(set->space == SPACE_2D
                     ? (struct vector){length, 2 * set->shape[SHAPE_RADIUS][body], 0}
                     : (struct vector){length, set_shape_value(set, SHAPE_WIDTH, body),
                                       set_shape_value(set, SHAPE_HEIGHT, body)},
                 0.5);
}

struct shape shape_around(const struct set *set, size_t body)
{
    struct shape shape = geometry_of(set)->shape_of(set, body);
    if (set->outline == OUTLINE_BOXES && !shape.is_plane) {
        struct vector corner = half_edges(set, body);
        if (set->space == SPACE_2D) {
            corner.x = fmin(corner.x, corner.y);
            shape.half_length -= corner.x;
        }
        shape.radius = norm(corner);
    }
    return shape;
}

static inline struct oriented_box box_of(const struct set *set, size_t body,
                                         const struct shape *around)
{
    if (around->is_plane)
        return (struct oriented_box){
            around->centre, {[2] = around->axis}, {[2] = around->radius}, true};
    struct oriented_box box = {around->centre, {around->axis, left_of(around->axis)}, {0}, false};
    vector_into(box.half, half_edges(set, body));
    if (set->space == SPACE_3D) {
        const struct quaternion turn = orientation_of(set, body);
        for (size_t k = 0; k < MOST_AXES; k++)
            box.axis[k] = rotated(turn, unit_along(k));
    }
    return box;
}

/* Of the thinner, where a segment or a plane does not count. */
static double half_thickness(const struct oriented_box *a, const struct oriented_box *b,
                             size_t dimensions)
{
    double of_a = INFINITY, of_b = INFINITY;
    for (size_t k = 0; k < dimensions; k++) {
        of_a = a->half[k] < of_a ? a->half[k] : of_a;
        of_b = b->half[k] < of_b ? b->half[k] : of_b;
    }
    return of_a > 0 && (of_a < of_b || of_b == 0) ? of_a : of_b;
}

bool add_box_contacts(const struct set *set, const struct shape *around_a,
                      const struct shape *around_b, struct pair pair, struct movement movement,
                      struct contact_list *contacts, struct failure *failure)
{
    const struct oriented_box a = box_of(set, pair.a, around_a), b = box_of(set, pair.b, around_b);
    const struct motion *of_a = &movement.of[pair.a], *of_b = &movement.of[pair.b];
    const double thickness = half_thickness(&a, &b, set_space(set)->dimensions),
                 slop = 1e-3 * thickness, near = BOX_MARGIN * thickness;
    const double most_speed = norm(minus(of_a->velocity, of_b->velocity)) +
                              norm(of_a->omega) * outer_radius(around_a) +
                              norm(of_b->omega) * outer_radius(around_b);
    struct contact_point manifold[CAROM_MAX_POINTS];
    const size_t count = (set->space == SPACE_2D ? collide_boxes_2d : collide_boxes_3d)(
        &a, &b, near + movement.dt * most_speed, slop, manifold);
    for (size_t k = 0; k < count; k++) {
        const double separation = manifold[k].distance;
        /* A point may near the line of a side and yet pass the box by. */
        const bool comes_near =
            separation <= near ||
            (separation + movement.dt * normal_velocity(pair, &manifold[k], movement.of) <= near &&
             geometry_of(set)->time_of_impact(
                 &(struct moving_pair){*around_a, *around_b, *of_a, *of_b}, movement.dt,
                 around_a->radius + around_b->radius + near, slop) <= movement.dt);
        if (comes_near &&
            !contact_list_add(contacts, pair, &manifold[k],
                              (struct clearance){thickness, slop, near, false, 2 * thickness},
                              separation, failure))
            return false;
    }
    return true;
}
