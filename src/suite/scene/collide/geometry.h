/* The seam between finding or stepping and the space that it is done in. A shape is a core with a
 * radius around it: a segment in 2D, and a point or a plane in 3D. Each space's header has the same
 * types and small functions, and its sources define those that are declared here. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_GEOMETRY_H
#define CAROM_SUITE_SCENE_COLLIDE_GEOMETRY_H

#include "point.h"
#include "suite/util/failure.h"

#if DIMENSIONS == 3
#include "shapes_3d.h"
#else
#include "shapes_2d.h"
#endif

/* How many values a body's motion has, and a contact's impulse. */
enum { MOTION_VALUES = DIMENSIONS + SPINS, IMPULSE_VALUES = 1 + TANGENTIAL_VALUES };

body_shape shape_of(const struct set *set, size_t body);

struct contact_point {
    struct point normal;       /* from b to a */
    struct point arm_a, arm_b; /* to the middle of the overlap */
    double ra, rb;             /* the same, from the nearest points of the cores */
    double distance;           /* of those points; 0 if the cores cross */
    enum flat_side { NO_FLAT_SIDE, SIDE_OF_A, SIDE_OF_B } flat; /* which gives the normal */
    bool crossed;
    bool coincident; /* nothing says which side is which, so the normal is a choice */
};

/* Finds where the cores are at most `reach` apart, nearest first, and returns how many places that
 * is: two for segments that lie along each other. */
size_t collide_shapes(const body_shape *a, const body_shape *b, double reach,
                      struct contact_point manifold[2]);

/* A slope is rarely exact, so a shape laid against a wall may miss it by this much.
 * `collide_shapes` allows for it. */
double rounding_between(const body_shape *a, const body_shape *b);

/* Shapes that move and turn at steady rates. */
struct moving_pair {
    body_shape a, b;
    struct motion of_a, of_b;
};

/* The pair as it is after that time, seen from a frame that moves with b's centre. */
struct moving_pair pair_after(const struct moving_pair *pair, double time);

/* The first time at which the cores are within `distance`, or infinity if that is after `duration`.
 * They are then nearer by at most `precision`, which must be above 0; a pair that only grazes by
 * less than that may be missed. */
double time_of_impact(const struct moving_pair *pair, double duration, double distance,
                      double precision);

/* Whether a scheme can follow every shape of the set through time. */
bool shapes_can_move(const struct set *set, bool soft, struct failure *failure);

/* The rest is the same in both spaces. */

/* `on_a` and `on_b` are the nearest points of the cores, each from its own shape's centre. */
static inline struct contact_point contact_between(const body_shape *a, struct point on_a,
                                                   const body_shape *b, struct point on_b,
                                                   struct point normal, double distance,
                                                   bool coincident)
{
    /* A shape wholly inside the other fills the overlap. */
    const double overlap = a->radius + b->radius - distance, middle = a->radius - overlap / 2;
    const double ra = middle < 0 ? 0 : middle > distance ? distance : middle, rb = distance - ra;
    return (struct contact_point){normal,
                                  minus(on_a, times(normal, ra)),
                                  plus(on_b, times(normal, rb)),
                                  ra,
                                  rb,
                                  distance,
                                  NO_FLAT_SIDE,
                                  false,
                                  coincident};
}

/* Two discs, or two spheres. */
static inline size_t collide_round_shapes(const body_shape *a, const body_shape *b, double reach,
                                          struct contact_point *contact)
{
    const struct point between = minus(a->centre, b->centre);
    const double distance = norm(between);
    if (distance > reach)
        return 0;
    *contact = contact_between(a, ORIGIN, b, ORIGIN,
                               distance > 0 ? divided(between, distance) : unit_along(UP), distance,
                               distance == 0);
    return 1;
}

/* The contact as it will be once the shapes just touch: each arm ends on its own surface. */
static inline struct contact_point at_surfaces(struct contact_point contact, const body_shape *a,
                                               const body_shape *b)
{
    contact.arm_a = plus(contact.arm_a, times(contact.normal, contact.ra - a->radius));
    contact.arm_b = minus(contact.arm_b, times(contact.normal, contact.rb - b->radius));
    contact.ra = a->radius;
    contact.rb = b->radius;
    return contact;
}

/* Of the circle or the sphere around its centre that holds it, unless it is a plane. */
static inline double outer_radius(const body_shape *shape)
{
    return shape->radius + half_length_of(shape);
}

/* The most that a point of it can have. */
static inline double speed_at_edge(const body_shape *shape, struct motion motion)
{
    return norm(motion.velocity) + spin_rate(motion) * outer_radius(shape);
}

/* Shapes touch when they are at most `gap` times the sum of their radii apart; two with no radius
 * go by the shorter one's length instead. This is the distance of their cores. */
static inline double touching_distance(const body_shape *a, const body_shape *b, double gap)
{
    const double radii = a->radius + b->radius;
    return radii > 0 ? (1 + gap) * radii : gap * 2 * fmin(half_length_of(a), half_length_of(b));
}

/* A shape's share of that gap, whatever it touches. */
static inline double gap_margin(const body_shape *shape, double gap)
{
    return (gap > 0 ? gap : 0) * (shape->radius > 0 ? shape->radius : half_length_of(shape));
}

#endif
