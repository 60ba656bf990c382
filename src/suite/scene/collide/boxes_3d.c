/* The axis that parts two boxes best gives the normal. If it is a face's, the other box's facing
 * side is clipped to that face. If it lies across an edge of each, those meet at one point. */
#include "boxes.h"

enum { MOST_CORNERS = 8 }; /* of a rectangle that is clipped to another */

struct parting {
    struct vector normal; /* from the first box to the second */
    double separation;
    size_t own_axis, other_axis;
};

static double extent_along(const struct oriented_box *box, struct vector direction)
{
    double extent = 0;
    for (size_t k = 0; k < MOST_AXES; k++)
        extent += fabs(dot(box->axis[k], direction)) * box->half[k];
    return extent;
}

static struct vector facing(struct vector axis, struct vector towards)
{
    return dot(axis, towards) < 0 ? times(axis, -1) : axis;
}

static void try_axis(struct parting *best, const struct oriented_box *own,
                     const struct oriented_box *other, struct vector axis, size_t i, size_t j)
{
    const struct vector between = minus(other->centre, own->centre);
    const double separation =
        fabs(dot(between, axis)) - extent_along(own, axis) - extent_along(other, axis);
    if (separation > best->separation)
        *best = (struct parting){facing(axis, between), separation, i, j};
}

static struct parting parting_face(const struct oriented_box *own, const struct oriented_box *other)
{
    struct parting best = {.separation = -INFINITY};
    for (size_t k = own->is_plane ? 2 : 0; k < MOST_AXES && !other->is_plane; k++)
        try_axis(&best, own, other, own->axis[k], k, 0);
    return best;
}

/* Edges that are all but parallel give no direction, and a face parts them as well. */
static struct parting parting_edges(const struct oriented_box *own,
                                    const struct oriented_box *other)
{
    struct parting best = {.separation = -INFINITY};
    for (size_t i = 0; i < MOST_AXES && !own->is_plane && !other->is_plane; i++) {
        for (size_t j = 0; j < MOST_AXES; j++) {
            const struct vector across = cross(own->axis[i], other->axis[j]);
            if (dot(across, across) > 1e-6)
                try_axis(&best, own, other, normalised(across), i, j);
        }
    }
    return best;
}

/* From its centre to the middle of the edge along that axis which lies furthest in a direction. */
static struct vector furthest_edge(const struct oriented_box *box, size_t axis,
                                   struct vector direction)
{
    const size_t i = (axis + 1) % 3, j = (axis + 2) % 3;
    return plus_times(times(facing(box->axis[i], direction), box->half[i]), box->half[j],
                      facing(box->axis[j], direction));
}

static struct contact_point contact_of_edges(const struct oriented_box *a,
                                             const struct oriented_box *b, struct parting parting)
{
    const struct vector n = parting.normal, between = minus(a->centre, b->centre);
    const struct vector on_b = furthest_edge(b, parting.own_axis, n),
                        on_a = plus(between, furthest_edge(a, parting.other_axis, times(n, -1)));
    const struct vector along = a->axis[parting.other_axis],
                        across_b = cross(n, b->axis[parting.own_axis]);
    const double half = a->half[parting.other_axis],
                 crossing = dot(minus(on_b, on_a), across_b) / dot(along, across_b);
    return contact_on_side(false, n, dot(on_b, n),
                           plus_times(on_a, fmax(-half, fmin(crossing, half)), along), between);
}

/* Keeps the part of a convex polygon that is at most `limit` along the direction. */
static size_t clip(struct vector corners[MOST_CORNERS], size_t count, struct vector direction,
                   double limit)
{
    struct vector kept[MOST_CORNERS + 1];
    size_t found = 0;
    for (size_t k = 0; k < count && found < MOST_CORNERS; k++) {
        const struct vector from = corners[k], to = corners[k + 1 < count ? k + 1 : 0];
        const double start = dot(from, direction) - limit, end = dot(to, direction) - limit;
        if (start <= 0)
            kept[found++] = from;
        if ((start < 0 && end > 0) || (start > 0 && end < 0))
            kept[found++] = plus_times(from, start / (start - end), minus(to, from));
    }
    found = found < MOST_CORNERS ? found : MOST_CORNERS;
    memcpy(corners, kept, found * sizeof *kept);
    return found;
}

/* Of the other box's side that faces the parting one, from the first one's centre. */
static size_t clipped_corners(const struct oriented_box *own, const struct oriented_box *other,
                              struct parting face, struct vector corners[MOST_CORNERS])
{
    size_t side = 0, count = 4;
    for (size_t k = 1; k < MOST_AXES; k++)
        if (fabs(dot(other->axis[k], face.normal)) > fabs(dot(other->axis[side], face.normal)))
            side = k;
    const size_t i = (side + 1) % 3, j = (side + 2) % 3;
    const struct vector middle = plus_times(minus(other->centre, own->centre), -other->half[side],
                                            facing(other->axis[side], face.normal));
    for (size_t k = 0; k < count; k++)
        corners[k] = plus_times(
            plus_times(middle, k == 1 || k == 2 ? other->half[i] : -other->half[i], other->axis[i]),
            k < 2 ? -other->half[j] : other->half[j], other->axis[j]);
    for (size_t k = 0; k < 4 && !own->is_plane; k++) {
        const size_t axis = (face.own_axis + 1 + k / 2) % 3;
        count = clip(corners, count, times(own->axis[axis], k % 2 ? -1 : 1), own->half[axis]);
    }
    return count;
}

/* Brings four to the front: the lowest along `up`, the furthest from it, and then the one on each
 * side of their line that is furthest from that. */
static void choose_four(struct vector *corners, size_t count, struct vector up)
{
    for (size_t place = 0; place < CAROM_MAX_POINTS; place++) {
        size_t best = place;
        double most = -INFINITY;
        for (size_t k = place; k < count; k++) {
            const struct vector away = minus(corners[k], corners[0]);
            const double area = dot(cross(minus(corners[1], corners[0]), away), up);
            const double scores[] = {-dot(corners[k], up), dot(away, away), area, -area};
            if (scores[place] > most) {
                most = scores[place];
                best = k;
            }
        }
        const struct vector chosen = corners[best];
        corners[best] = corners[place];
        corners[place] = chosen;
    }
}

size_t collide_boxes_3d(const struct oriented_box *a, const struct oriented_box *b, double reach,
                        double slop, struct contact_point manifold[CAROM_MAX_POINTS])
{
    const struct parting of_a = parting_face(a, b), of_b = parting_face(b, a);
    const bool on_a = of_a.separation > of_b.separation + slop; /* or rounding would choose */
    const struct parting face = on_a ? of_a : of_b;
    if (face.separation > reach)
        return 0;
    const struct parting edges = parting_edges(b, a);
    if (edges.separation > reach)
        return 0;

    const struct oriented_box *own = on_a ? a : b, *other = on_a ? b : a;
    const double height = own->half[face.own_axis];
    struct vector corners[MOST_CORNERS];
    size_t count = 0;
    double least = INFINITY;
    for (size_t k = 0, all = clipped_corners(own, other, face, corners); k < all; k++) {
        const double separation = dot(corners[k], face.normal) - height;
        least = separation < least ? separation : least;
        if (separation <= reach)
            corners[count++] = corners[k];
    }
    /* One point cannot hold a box that lies almost flat, so edges count only well off the face. */
    const double alignment = fabs(dot(edges.normal, face.normal));
    if (edges.separation > face.separation + slop && (alignment < 0.99 || least > reach)) {
        manifold[0] = contact_of_edges(a, b, edges);
        return 1;
    }
    if (count > CAROM_MAX_POINTS) {
        /* With a slight tilt, so that a level face has the same lowest point in every step. */
        const struct vector tilt = plus_times(times(own->axis[(face.own_axis + 1) % 3], 0.01),
                                              0.004, own->axis[(face.own_axis + 2) % 3]);
        choose_four(corners, count, plus(face.normal, tilt));
        count = CAROM_MAX_POINTS;
    }
    for (size_t k = 0; k < count; k++)
        manifold[k] = contact_on_side(on_a, face.normal, height, corners[k],
                                      minus(other->centre, own->centre));
    return count;
}
