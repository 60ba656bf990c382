/* Shapes, and where and when they meet. A shape is a core with a radius around it: a segment in 2D,
 * and a point or a plane in 3D. All that differs between the spaces is in `struct geometry`. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_GEOMETRY_H
#define CAROM_SUITE_SCENE_COLLIDE_GEOMETRY_H

#include "suite/scene/motion.h"
#include "suite/util/failure.h"

struct shape {
    struct vector centre;
    struct vector axis; /* along a segment, or across a plane; a sphere's is 0 */
    double half_length, radius;
    bool fixed;
    bool is_plane; /* it has two sides and no end, and keeps its direction */
};

typedef struct shape shape_reader(const struct set *set, size_t body);

struct contact_point {
    struct vector normal;       /* from b to a */
    struct vector arm_a, arm_b; /* to the middle of the overlap */
    double ra, rb;              /* the same, from the nearest points of the cores */
    double distance;            /* of those points; 0 if the cores cross */
    enum flat_side { NO_FLAT_SIDE, SIDE_OF_A, SIDE_OF_B } flat; /* which gives the normal */
    bool crossed;
    bool coincident; /* nothing says which side is which, so the normal is a choice */
};

/* Shapes that move and turn at steady rates. */
struct moving_pair {
    struct shape a, b;
    struct motion of_a, of_b;
};

enum { COORDINATES = 3 };

struct geometry {
    const char *shapes; /* for a message */
    /* What the first three velocities change. A sphere's turning changes nothing. */
    enum shape_column coordinate[COORDINATES];
    column_mask flat_columns; /* a shape has a flat side unless these are all 0 */
    shape_reader *shape_of;
    shape_reader *inner_shape_of; /* a box as the largest sphere or capsule inside it */
    /* Finds where the cores are at most `reach` apart, nearest first, and returns how many places
     * that is: two for segments that lie along each other. */
    size_t (*collide)(const struct shape *a, const struct shape *b, double reach,
                      struct contact_point manifold[2]);
    /* A slope is rarely exact, so a shape laid against a wall may miss it by this much. `collide`
     * allows for it. */
    double (*rounding)(const struct shape *a, const struct shape *b);
    /* The first time at which the cores are within `distance`, or infinity if that is after
     * `duration`. They are then nearer by at most `precision`, which must be above 0; a pair that
     * only grazes by less than that may be missed. */
    double (*time_of_impact)(const struct moving_pair *pair, double duration, double distance,
                             double precision);
    /* From the values that the space has for it, such as those of jt. */
    struct vector (*tangential)(struct vector normal, const double *values);
    /* Whether a scheme can follow every shape of the set through time. */
    bool (*can_move)(const struct set *set, bool soft, struct failure *failure);
};

extern const struct geometry geometry_2d, geometry_3d;

static inline const struct geometry *geometry_of(const struct set *set)
{
    static const struct geometry *const geometries[SPACE_COUNT] = {&geometry_2d, &geometry_3d};
    return geometries[set->space];
}

/* "(1, 2)" or "(1, 2, 3)", for a message. */
struct place_text {
    char text[64];
} place_text(struct vector place, size_t dimensions);

/* The cosine and sine as x and y, by their series, for libm's differ between platforms. */
struct vector direction_of(double angle);

/* The pair as it is after that time, seen from a frame that moves with b's centre. */
struct moving_pair pair_after(const struct moving_pair *pair, double time);

/* Of the points on the way from `start` to `start + travel`. */
static inline struct vector nearest_to_origin(struct vector start, struct vector travel)
{
    const double towards = -dot(start, travel), squared = dot(travel, travel);
    return towards <= 0 ? start
                        : plus_times(start, towards < squared ? towards / squared : 1, travel);
}

/* `on_a` and `on_b` are the nearest points of the cores, each from its own shape's centre. */
static inline struct contact_point contact_between(const struct shape *a, struct vector on_a,
                                                   const struct shape *b, struct vector on_b,
                                                   struct vector normal, double distance)
{
    /* A shape wholly inside the other fills the overlap. */
    const double overlap = a->radius + b->radius - distance, middle = a->radius - overlap / 2;
    const double ra = middle < 0 ? 0 : middle > distance ? distance : middle, rb = distance - ra;
    return (struct contact_point){normal,
                                  minus(on_a, times(normal, ra)),
                                  plus_times(on_b, rb, normal),
                                  ra,
                                  rb,
                                  .distance = distance};
}

/* Two discs, or two spheres. If they have one centre, the normal is along that axis. */
static inline size_t collide_round_shapes(const struct shape *a, const struct shape *b,
                                          double reach, size_t up, struct contact_point *contact)
{
    const struct vector between = minus(a->centre, b->centre);
    const double distance = norm(between);
    if (distance > reach)
        return 0;
    const struct vector normal = distance > 0 ? divided(between, distance) : unit_along(up);
    *contact = contact_between(a, ORIGIN, b, ORIGIN, normal, distance);
    contact->coincident = distance == 0;
    return 1;
}

/* Makes the contact as it will be once the shapes just touch: each arm ends on its own surface. */
static inline void move_to_surfaces(struct contact_point *contact, const struct shape *a,
                                    const struct shape *b)
{
    contact->arm_a = plus_times(contact->arm_a, contact->ra - a->radius, contact->normal);
    contact->arm_b = plus_times(contact->arm_b, b->radius - contact->rb, contact->normal);
    contact->ra = a->radius;
    contact->rb = b->radius;
}

/* Of the circle or the sphere around its centre that holds it, unless it is a plane. */
static inline double outer_radius(const struct shape *shape)
{
    return shape->radius + shape->half_length;
}

/* The most that a point of it can have. */
static inline double speed_at_edge(const struct shape *shape, const struct motion *motion)
{
    return norm(motion->velocity) + norm(motion->omega) * outer_radius(shape);
}

/* Of its outline, which only a segment's turning moves. */
static inline double turning_rate(const struct shape *shape, const struct motion *motion)
{
    return shape->half_length > 0 ? motion->omega.z : 0;
}

/* Shapes touch when they are at most `gap` times the sum of their radii apart; two with no radius
 * go by the shorter one's length instead. This is the distance of their cores. */
static inline double touching_distance(const struct shape *a, const struct shape *b, double gap)
{
    const double radii = a->radius + b->radius;
    return radii > 0 ? (1 + gap) * radii : gap * 2 * fmin(a->half_length, b->half_length);
}

/* A shape's share of that gap, whatever it touches. */
static inline double gap_margin(const struct shape *shape, double gap)
{
    return (gap > 0 ? gap : 0) * (shape->radius > 0 ? shape->radius : shape->half_length);
}

#endif
