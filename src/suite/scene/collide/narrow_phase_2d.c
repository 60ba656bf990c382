/* Segments that do not cross are nearest at an end of one of them, so each end is tried against the
 * other segment. */
#include "geometry.h"

body_shape shape_of(const struct set *set, size_t body)
{
    return capsule_of(set, body);
}

/* One end of a shape against the other's segment. */
struct end_projection {
    struct point end, foot;  /* each from its own shape's centre */
    struct point normal;     /* from the foot to the end */
    double distance, height; /* the height is over the other's line, positive on its left */
    bool of_a, on_side, coincident;
};

/* For an end that lies on the other's segment: the way to its own centre, or else upwards for
 * whichever can move. */
static void choose_side(struct end_projection *projection, const struct capsule *own,
                        const struct capsule *other, double slack)
{
    const struct point between = minus(own->centre, other->centre), left = left_of(other->axis);
    const double height = dot(between, left), along = dot(between, other->axis);
    if (fabs(height) > slack) {
        projection->normal = times(left, copysign(1, height));
    } else if (fabs(along) >= own->half_length + other->half_length - slack) {
        projection->normal = times(other->axis, copysign(1, along));
    } else {
        const bool rises = own->fixed == other->fixed ? projection->of_a : other->fixed;
        projection->normal =
            times(left, (left.y > 0 || (left.y == 0 && left.x > 0)) == rises ? 1 : -1);
        projection->coincident = true;
    }
}

static struct end_projection project_end(const struct capsule *own, double sign,
                                         const struct capsule *other, bool of_a, double slack)
{
    struct end_projection projection = {.end = times(own->axis, sign * own->half_length),
                                        .of_a = of_a};
    const struct point from_centre = plus(minus(own->centre, other->centre), projection.end);
    const double along = dot(from_centre, other->axis), height = cross(other->axis, from_centre);
    projection.height = fabs(height) > slack ? height : 0;
    projection.on_side = fabs(along) <= other->half_length + slack;
    projection.foot =
        times(other->axis, projection.on_side ? along : copysign(other->half_length, along));
    if (projection.on_side) {
        projection.distance = fabs(projection.height);
        projection.normal = times(left_of(other->axis), copysign(1, height));
    } else {
        const struct point between = minus(from_centre, projection.foot);
        projection.distance = norm(between);
        projection.normal = times(between, 1 / projection.distance);
    }
    if (projection.distance == 0)
        choose_side(&projection, own, other, slack);
    return projection;
}

static struct contact_point contact_at_end(const struct capsule *a, const struct capsule *b,
                                           const struct end_projection *at)
{
    struct contact_point contact =
        at->of_a
            ? contact_between(a, at->end, b, at->foot, at->normal, at->distance, at->coincident)
            : contact_between(a, at->foot, b, at->end, times(at->normal, -1), at->distance,
                              at->coincident);
    if (at->on_side)
        contact.flat = at->of_a ? SIDE_OF_B : SIDE_OF_A;
    return contact;
}

static bool straddle(const struct end_projection ends[2])
{
    return (ends[0].height < 0 && ends[1].height > 0) || (ends[0].height > 0 && ends[1].height < 0);
}

/* The normal is the shortest way out: back along the end that has gone least far through. */
static struct contact_point contact_at_intersection(const struct capsule *a,
                                                    const struct capsule *b,
                                                    const struct end_projection ends[4])
{
    const struct end_projection *least = ends;
    for (size_t k = 1; k < 4; k++)
        least = fabs(ends[k].height) < fabs(least->height) ? &ends[k] : least;
    const struct point normal = least->of_a ? times(left_of(b->axis), -copysign(1, least->height))
                                            : times(left_of(a->axis), copysign(1, least->height));
    const struct point on_a =
        times(ends[1].end, (ends[0].height + ends[1].height) / (ends[0].height - ends[1].height));
    return contact_between(a, on_a, b, plus(minus(a->centre, b->centre), on_a), normal, 0, false);
}

double rounding_between(const struct capsule *a, const struct capsule *b)
{
    const double lengths = a->half_length + b->half_length;
    return lengths > 0 ? 0x1p-48 * (norm(a->centre) + norm(b->centre) + lengths) : 0;
}

size_t collide_shapes(const struct capsule *a, const struct capsule *b, double reach,
                      struct contact_point manifold[2])
{
    if (a->half_length == 0 && b->half_length == 0)
        return collide_round_shapes(a, b, reach, manifold);

    const double slack = rounding_between(a, b);
    struct end_projection ends[4];
    size_t count = 0;
    for (int sign = -1; b->half_length > 0 && sign <= (a->half_length > 0 ? 1 : -1); sign += 2)
        ends[count++] = project_end(a, sign, b, true, slack);
    for (int sign = -1; a->half_length > 0 && sign <= (b->half_length > 0 ? 1 : -1); sign += 2)
        ends[count++] = project_end(b, sign, a, false, slack);
    if (count == 4 && straddle(ends) && straddle(ends + 2)) {
        manifold[0] = contact_at_intersection(a, b, ends);
        manifold[0].crossed = true;
        return reach >= 0;
    }

    const struct end_projection *nearest = ends;
    for (size_t k = 1; k < count; k++)
        nearest = ends[k].distance < nearest->distance ? &ends[k] : nearest;
    if (count == 0 || !(nearest->distance <= reach + slack))
        return 0;
    manifold[0] = contact_at_end(a, b, nearest);

    /* The second is the far end of the stretch along which they lie together. */
    size_t found = 1;
    double widest = 0x1p-20 * fmin(a->half_length, b->half_length) + slack;
    for (const struct end_projection *end = ends; end < ends + count; end++) {
        if (end == nearest || !end->on_side || end->distance > reach + slack)
            continue;
        const struct contact_point other = contact_at_end(a, b, end);
        const double width = fabs(cross(manifold[0].normal, minus(other.arm_a, manifold[0].arm_a)));
        if (width > widest) {
            widest = width;
            manifold[1] = other;
            found = 2;
        }
    }
    return found;
}

bool shapes_can_move(const struct set *set, bool soft, struct failure *failure)
{
    return soft || !has_boxes(set) ||
           FAIL(failure, "it has boxes, which only --scheme soft can move");
}
