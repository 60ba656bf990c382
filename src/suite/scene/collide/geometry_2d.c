/* Where and when discs, segments and capsules meet. Segments that do not cross are nearest at an
 * end of one of them, so each end is tried against the other segment. */
#include "geometry.h"

/* A tip that skims a surface takes about 1,000 for each radian, and a clear turn takes a few. */
enum { MOST_ADVANCES = 20000 };

static struct shape capsule_of(const struct set *set, size_t body)
{
    const double length = set_shape_value(set, SHAPE_LENGTH, body);
    return (struct shape){{set->shape[SHAPE_X][body], set->shape[SHAPE_Y][body], 0},
                          length > 0 ? direction_of(set_shape_value(set, SHAPE_ANGLE, body))
                                     : unit_along(0),
                          length / 2,
                          set_shape_value(set, SHAPE_RADIUS, body),
                          .fixed = set_is_fixed(set, body)};
}

static struct shape inner_capsule_of(const struct set *set, size_t body)
{
    struct shape shape = capsule_of(set, body);
    if (set->outline == OUTLINE_BOXES) {
        shape.radius = fmin(shape.radius, shape.half_length);
        shape.half_length -= shape.radius;
    }
    return shape;
}

/* One end of a shape against the other's segment. */
struct end_projection {
    struct vector end, foot; /* each from its own shape's centre */
    struct vector normal;    /* from the foot to the end */
    double distance, height; /* the height is over the other's line, positive on its left */
    bool of_a, on_side, coincident;
};

/* For an end that lies on the other's segment: the way to its own centre, or else upwards for
 * whichever can move. */
static void choose_side(struct end_projection *projection, const struct shape *own,
                        const struct shape *other, double slack)
{
    const struct vector between = minus(own->centre, other->centre), left = left_of(other->axis);
    const double height = dot_xy(between, left), along = dot_xy(between, other->axis);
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

static struct end_projection project_end(const struct shape *own, double sign,
                                         const struct shape *other, bool of_a, double slack)
{
    struct end_projection projection = {.end = times(own->axis, sign * own->half_length),
                                        .of_a = of_a};
    const struct vector from_centre = plus(minus(own->centre, other->centre), projection.end);
    const double along = dot_xy(from_centre, other->axis),
                 height = cross_z(other->axis, from_centre);
    projection.height = fabs(height) > slack ? height : 0;
    projection.on_side = fabs(along) <= other->half_length + slack;
    projection.foot =
        times(other->axis, projection.on_side ? along : copysign(other->half_length, along));
    if (projection.on_side) {
        projection.distance = fabs(projection.height);
        projection.normal = times(left_of(other->axis), copysign(1, height));
    } else {
        const struct vector between = minus(from_centre, projection.foot);
        projection.distance = norm(between);
        projection.normal = times(between, 1 / projection.distance);
    }
    if (projection.distance == 0)
        choose_side(&projection, own, other, slack);
    return projection;
}

static struct contact_point contact_at_end(const struct shape *a, const struct shape *b,
                                           const struct end_projection *at)
{
    struct contact_point contact =
        at->of_a ? contact_between(a, at->end, b, at->foot, at->normal, at->distance)
                 : contact_between(a, at->foot, b, at->end, times(at->normal, -1), at->distance);
    contact.coincident = at->coincident;
    if (at->on_side)
        contact.flat = at->of_a ? SIDE_OF_B : SIDE_OF_A;
    return contact;
}

static bool straddle(const struct end_projection ends[2])
{
    return (ends[0].height < 0 && ends[1].height > 0) || (ends[0].height > 0 && ends[1].height < 0);
}

/* The normal is the shortest way out: back along the end that has gone least far through. */
static struct contact_point contact_at_intersection(const struct shape *a, const struct shape *b,
                                                    const struct end_projection ends[4])
{
    const struct end_projection *least = ends;
    for (size_t k = 1; k < 4; k++)
        least = fabs(ends[k].height) < fabs(least->height) ? &ends[k] : least;
    const struct vector normal = least->of_a ? times(left_of(b->axis), -copysign(1, least->height))
                                             : times(left_of(a->axis), copysign(1, least->height));
    const struct vector on_a =
        times(ends[1].end, (ends[0].height + ends[1].height) / (ends[0].height - ends[1].height));
    return contact_between(a, on_a, b, plus(minus(a->centre, b->centre), on_a), normal, 0);
}

static double rounding_between(const struct shape *a, const struct shape *b)
{
    const double lengths = a->half_length + b->half_length;
    return lengths > 0 ? 0x1p-48 * (norm(a->centre) + norm(b->centre) + lengths) : 0;
}

static size_t collide_capsules(const struct shape *a, const struct shape *b, double reach,
                               struct contact_point manifold[2])
{
    if (a->half_length == 0 && b->half_length == 0)
        return collide_round_shapes(a, b, reach, 1, manifold);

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
        const double width =
            fabs(cross_z(manifold[0].normal, minus(other.arm_a, manifold[0].arm_a)));
        if (width > widest) {
            widest = width;
            manifold[1] = other;
            found = 2;
        }
    }
    return found;
}

/* Along the normal, the shapes are as far apart as the nearest two of their ends. Each such
 * distance stays above a parabola, whose first root is safe. The normal turns with a flat side, or
 * that side's far end would seem to close a distance which it does not. */
static double safe_advance(const struct moving_pair *pair, const struct contact_point *nearest,
                           double distance, double duration)
{
    const struct shape *a = &pair->a, *b = &pair->b;
    const double wa = turning_rate(a, &pair->of_a), wb = turning_rate(b, &pair->of_b);
    const double w = nearest->flat == SIDE_OF_A ? wa : nearest->flat == SIDE_OF_B ? wb : 0;
    const struct vector n = nearest->normal, offset = minus(a->centre, b->centre);
    const struct vector velocity = minus(pair->of_a.velocity, pair->of_b.velocity);
    const double speed = norm(velocity);
    const double most_acceleration = w * w * (norm(offset) + speed * duration) +
                                     2 * fabs(w) * speed + (wa - w) * (wa - w) * a->half_length +
                                     (wb - w) * (wb - w) * b->half_length;
    double advance = INFINITY;
    for (size_t ends = 0; ends < 4; ends++) {
        const struct vector end_a = times(a->axis, ends & 1 ? a->half_length : -a->half_length);
        const struct vector end_b = times(b->axis, ends & 2 ? b->half_length : -b->half_length);
        const double room =
            fmax(dot_xy(n, plus(offset, minus(end_a, end_b))), nearest->distance) - distance;
        const double rate = dot_xy(n, velocity) + w * cross_z(n, offset) +
                            (wa - w) * cross_z(end_a, n) - (wb - w) * cross_z(end_b, n);
        const double closing = sqrt(rate * rate + 2 * most_acceleration * room) - rate;
        if (closing > 0)
            advance = fmin(advance, 2 * room / closing);
    }
    return advance;
}

/* Conservative advancement: time moves on by as much as cannot close the present distance. */
static double time_of_impact(const struct moving_pair *pair, double duration, double distance,
                             double precision)
{
    double time = 0;
    for (int k = 0; k < MOST_ADVANCES && time <= duration; k++) {
        const struct moving_pair now = pair_after(pair, time);
        struct contact_point manifold[2];
        if (collide_capsules(&now.a, &now.b, INFINITY, manifold) == 0)
            break;
        if (manifold[0].distance <= distance)
            return time;
        time += safe_advance(&now, manifold, distance - precision, duration - time);
    }
    return INFINITY;
}

static struct vector tangential(struct vector normal, const double *values)
{
    return times(left_of(normal), -values[0]);
}

static bool can_move(const struct set *set, bool soft, struct failure *failure)
{
    return soft || set->outline != OUTLINE_BOXES ||
           FAIL(failure, "it has boxes, which only --scheme soft can move");
}

const struct geometry geometry_2d = {"discs, segments and capsules",
                                     {SHAPE_X, SHAPE_Y, SHAPE_ANGLE},
                                     COLUMN(SHAPE_LENGTH),
                                     capsule_of,
                                     inner_capsule_of,
                                     collide_capsules,
                                     rounding_between,
                                     time_of_impact,
                                     tangential,
                                     can_move};
