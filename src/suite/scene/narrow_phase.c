/* Segments that do not cross are nearest at an end of one of them, so each end is tried against the
 * other segment. */
#include "narrow_phase.h"

struct capsule capsule_of(const struct set *set, size_t body)
{
    const double length = set_shape_value(set, SHAPE_LENGTH, body);
    return (struct capsule){centre_of(set, body),
                            length > 0 ? direction_of(set_shape_value(set, SHAPE_ANGLE, body))
                                       : (struct point){1, 0},
                            length / 2, set->shape[SHAPE_RADIUS][body], set_is_fixed(set, body)};
}

/* One end of a shape against the other's segment. */
struct approach {
    struct point end, foot; /* each from its own shape's centre */
    struct point normal;    /* from the foot to the end */
    double apart, height;   /* the height is over the other's line, positive on its left */
    bool of_a, on_side, coincident;
};

/* For an end that lies on the other's segment: the way to its own centre, or else upwards for
 * whichever can move. */
static void choose_side(struct approach *approach, const struct capsule *own,
                        const struct capsule *other, double slack)
{
    const struct point between = minus(own->centre, other->centre), left = left_of(other->axis);
    const double height = dot(between, left), along = dot(between, other->axis);
    if (fabs(height) > slack) {
        approach->normal = times(left, copysign(1, height));
    } else if (fabs(along) >= own->half_length + other->half_length - slack) {
        approach->normal = times(other->axis, copysign(1, along));
    } else {
        const bool rises = own->fixed == other->fixed ? approach->of_a : other->fixed;
        approach->normal =
            times(left, (left.y > 0 || (left.y == 0 && left.x > 0)) == rises ? 1 : -1);
        approach->coincident = true;
    }
}

static struct approach approach_of(const struct capsule *own, double sign,
                                   const struct capsule *other, bool of_a, double slack)
{
    struct approach approach = {.end = times(own->axis, sign * own->half_length), .of_a = of_a};
    const struct point from_centre = plus(minus(own->centre, other->centre), approach.end);
    const double along = dot(from_centre, other->axis), height = cross(other->axis, from_centre);
    approach.height = fabs(height) > slack ? height : 0;
    approach.on_side = fabs(along) <= other->half_length + slack;
    approach.foot =
        times(other->axis, approach.on_side ? along : copysign(other->half_length, along));
    if (approach.on_side) {
        approach.apart = fabs(approach.height);
        approach.normal = times(left_of(other->axis), copysign(1, height));
    } else {
        const struct point between = minus(from_centre, approach.foot);
        approach.apart = norm(between);
        approach.normal = times(between, 1 / approach.apart);
    }
    if (approach.apart == 0)
        choose_side(&approach, own, other, slack);
    return approach;
}

static struct meeting meeting_at(const struct capsule *a, struct point on_a,
                                 const struct capsule *b, struct point on_b, struct point normal,
                                 double apart, bool coincident)
{
    /* A shape wholly inside the other fills the overlap. */
    const double overlap = a->radius + b->radius - apart, middle = a->radius - overlap / 2;
    const double ra = middle < 0 ? 0 : middle > apart ? apart : middle, rb = apart - ra;
    return (struct meeting){normal,
                            minus(on_a, times(normal, ra)),
                            plus(on_b, times(normal, rb)),
                            ra,
                            rb,
                            apart,
                            false,
                            coincident};
}

static struct meeting meeting_of(const struct capsule *a, const struct capsule *b,
                                 const struct approach *at)
{
    return at->of_a ? meeting_at(a, at->end, b, at->foot, at->normal, at->apart, at->coincident)
                    : meeting_at(a, at->foot, b, at->end, times(at->normal, -1), at->apart,
                                 at->coincident);
}

static size_t meet_discs(const struct capsule *a, const struct capsule *b, double reach,
                         struct meeting *meeting)
{
    const struct point between = minus(a->centre, b->centre), origin = {0, 0}, up = {0, 1};
    const double apart = norm(between);
    if (apart > reach)
        return 0;
    *meeting = meeting_at(a, origin, b, origin,
                          apart > 0 ? (struct point){between.x / apart, between.y / apart} : up,
                          apart, apart == 0);
    return 1;
}

static bool straddle(const struct approach ends[2])
{
    return (ends[0].height < 0 && ends[1].height > 0) || (ends[0].height > 0 && ends[1].height < 0);
}

/* The normal is the shortest way out: back along the end that has gone least far through. */
static struct meeting crossing(const struct capsule *a, const struct capsule *b,
                               const struct approach ends[4])
{
    const struct approach *least = ends;
    for (size_t k = 1; k < 4; k++)
        least = fabs(ends[k].height) < fabs(least->height) ? &ends[k] : least;
    const struct point normal = least->of_a ? times(left_of(b->axis), -copysign(1, least->height))
                                            : times(left_of(a->axis), copysign(1, least->height));
    const struct point on_a =
        times(ends[1].end, (ends[0].height + ends[1].height) / (ends[0].height - ends[1].height));
    return meeting_at(a, on_a, b, plus(minus(a->centre, b->centre), on_a), normal, 0, false);
}

double rounding_between(const struct capsule *a, const struct capsule *b)
{
    const double lengths = a->half_length + b->half_length;
    return lengths > 0 ? 0x1p-48 * (norm(a->centre) + norm(b->centre) + lengths) : 0;
}

size_t meet(const struct capsule *a, const struct capsule *b, double reach,
            struct meeting meetings[2])
{
    if (a->half_length == 0 && b->half_length == 0)
        return meet_discs(a, b, reach, meetings);

    const double slack = rounding_between(a, b);
    struct approach ends[4];
    size_t count = 0;
    for (int sign = -1; b->half_length > 0 && sign <= (a->half_length > 0 ? 1 : -1); sign += 2)
        ends[count++] = approach_of(a, sign, b, true, slack);
    for (int sign = -1; a->half_length > 0 && sign <= (b->half_length > 0 ? 1 : -1); sign += 2)
        ends[count++] = approach_of(b, sign, a, false, slack);
    if (count == 4 && straddle(ends) && straddle(ends + 2)) {
        meetings[0] = crossing(a, b, ends);
        meetings[0].crossed = true;
        return reach >= 0;
    }

    const struct approach *nearest = ends;
    for (size_t k = 1; k < count; k++)
        nearest = ends[k].apart < nearest->apart ? &ends[k] : nearest;
    if (count == 0 || !(nearest->apart <= reach + slack))
        return 0;
    meetings[0] = meeting_of(a, b, nearest);

    /* The second is the far end of the stretch along which they lie together. */
    size_t found = 1;
    double widest = 0x1p-20 * fmin(a->half_length, b->half_length) + slack;
    for (const struct approach *end = ends; end < ends + count; end++) {
        if (end == nearest || !end->on_side || end->apart > reach + slack)
            continue;
        const struct meeting other = meeting_of(a, b, end);
        const double width = fabs(cross(meetings[0].normal, minus(other.arm_a, meetings[0].arm_a)));
        if (width > widest) {
            widest = width;
            meetings[1] = other;
            found = 2;
        }
    }
    return found;
}

struct meeting at_surfaces(struct meeting meeting, const struct capsule *a, const struct capsule *b)
{
    meeting.arm_a = plus(meeting.arm_a, times(meeting.normal, meeting.ra - a->radius));
    meeting.arm_b = minus(meeting.arm_b, times(meeting.normal, meeting.rb - b->radius));
    meeting.ra = a->radius;
    meeting.rb = b->radius;
    return meeting;
}

void record_meeting(struct set *set, uint32_t a, uint32_t b, const struct meeting *meeting)
{
    const double values[] = {meeting->normal.x, meeting->normal.y, meeting->ra,
                             meeting->rb,       meeting->arm_a.x,  meeting->arm_a.y,
                             meeting->arm_b.x,  meeting->arm_b.y};
    const size_t row = set->contacts++;
    set->a[row] = a;
    set->b[row] = b;
    for (size_t k = CONTACT_NX; k <= CONTACT_RBY; k++)
        if (set->contact[k])
            set->contact[k][row] = (float)values[k] + 0.0f;
}
