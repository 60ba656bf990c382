/* Conservative advancement: time moves on by as much as cannot close the present distance. */
#include "geometry.h"

/* A tip that skims a surface takes about 1,000 for each radian, and a clear turn takes a few. */
enum { MOST_ADVANCES = 20000 };

static struct point turned(struct point axis, double angle)
{
    if (angle == 0)
        return axis;
    const struct point turn = direction_of(angle);
    return plus(times(axis, turn.x), times(left_of(axis), turn.y));
}

struct moving_pair pair_after(const struct moving_pair *pair, double time)
{
    struct moving_pair later = *pair;
    later.a.centre =
        plus(pair->a.centre, times(minus(pair->of_a.velocity, pair->of_b.velocity), time));
    later.a.axis = turned(pair->a.axis, turning_rate(&pair->a, pair->of_a) * time);
    later.b.axis = turned(pair->b.axis, turning_rate(&pair->b, pair->of_b) * time);
    return later;
}

/* Along the normal, the shapes are as far apart as the nearest two of their ends. Each such
 * distance stays above a parabola, whose first root is safe. The normal turns with a flat side, or
 * that side's far end would seem to close a distance which it does not. */
static double safe_advance(const struct moving_pair *pair, const struct contact_point *nearest,
                           double distance, double duration)
{
    const struct capsule *a = &pair->a, *b = &pair->b;
    const double wa = turning_rate(a, pair->of_a), wb = turning_rate(b, pair->of_b);
    const double w = nearest->flat == SIDE_OF_A ? wa : nearest->flat == SIDE_OF_B ? wb : 0;
    const struct point n = nearest->normal, offset = minus(a->centre, b->centre);
    const struct point velocity = minus(pair->of_a.velocity, pair->of_b.velocity);
    const double speed = norm(velocity);
    const double most_acceleration = w * w * (norm(offset) + speed * duration) +
                                     2 * fabs(w) * speed + (wa - w) * (wa - w) * a->half_length +
                                     (wb - w) * (wb - w) * b->half_length;
    double advance = INFINITY;
    for (size_t ends = 0; ends < 4; ends++) {
        const struct point end_a = times(a->axis, ends & 1 ? a->half_length : -a->half_length);
        const struct point end_b = times(b->axis, ends & 2 ? b->half_length : -b->half_length);
        const double room =
            fmax(dot(n, plus(offset, minus(end_a, end_b))), nearest->distance) - distance;
        const double rate = dot(n, velocity) + w * cross(n, offset) + (wa - w) * cross(end_a, n) -
                            (wb - w) * cross(end_b, n);
        const double closing = sqrt(rate * rate + 2 * most_acceleration * room) - rate;
        if (closing > 0)
            advance = fmin(advance, 2 * room / closing);
    }
    return advance;
}

double time_of_impact(const struct moving_pair *pair, double duration, double distance,
                      double precision)
{
    double time = 0;
    for (int k = 0; k < MOST_ADVANCES && time <= duration; k++) {
        const struct moving_pair now = pair_after(pair, time);
        struct contact_point manifold[2];
        if (collide_shapes(&now.a, &now.b, INFINITY, manifold) == 0)
            break;
        if (manifold[0].distance <= distance)
            return time;
        time += safe_advance(&now, manifold, distance - precision, duration - time);
    }
    return INFINITY;
}
