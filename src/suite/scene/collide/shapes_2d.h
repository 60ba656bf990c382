/* Shapes and motions in 2D, for geometry.h. Every shape is a segment with a radius. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_SHAPES_2D_H
#define CAROM_SUITE_SCENE_COLLIDE_SHAPES_2D_H

#include "plane.h"

enum { SPINS = 1, TANGENTIAL_VALUES = 1, SHAPES_HAVE_LENGTHS = true };

typedef struct capsule {
    struct point centre, axis;
    double half_length, radius;
    bool fixed;
} body_shape;

static inline struct capsule capsule_of(const struct set *set, size_t body)
{
    const double length = set_shape_value(set, SHAPE_LENGTH, body);
    return (struct capsule){centre_of(set, body),
                            length > 0 ? direction_of(set_shape_value(set, SHAPE_ANGLE, body))
                                       : (struct point){1, 0},
                            length / 2, set->shape[SHAPE_RADIUS][body], set_is_fixed(set, body)};
}

static inline bool is_plane(const body_shape *shape)
{
    (void)shape;
    return false;
}

static inline double half_length_of(const body_shape *shape)
{
    return shape->half_length;
}

/* Its bodies are then rectangles, whose contacts boxes.h finds. */
static inline bool has_boxes(const struct set *set)
{
    return set->outline == OUTLINE_BOXES;
}

/* Whether a contact with it can lie off the normal through its centre. */
static inline bool has_flat_side(const struct set *set, size_t body)
{
    return set_shape_value(set, SHAPE_LENGTH, body) > 0;
}

/* The axes in which a shape, or a bounding volume, is upright. */
struct frame {
    struct point axis;
};

#define WORLD_FRAME ((struct frame){{1, 0}})

static inline struct frame frame_of(const body_shape *shape)
{
    return (struct frame){shape->axis};
}

static inline struct point frame_axis(struct frame frame, size_t k)
{
    return k == 0 ? frame.axis : left_of(frame.axis);
}

static inline double in_frame(struct frame frame, struct point vector, size_t k)
{
    return k == 0 ? dot(frame.axis, vector) : cross(frame.axis, vector);
}

static inline bool is_same_frame(struct frame a, struct frame b)
{
    return a.axis.x == b.axis.x && a.axis.y == b.axis.y;
}

struct motion {
    struct point velocity;
    double omega;
};

/* The columns are in the order of the space. */
static inline struct motion motion_of(const struct reals *velocity, size_t body)
{
    return (struct motion){point_at(velocity, body), reals_at(velocity[2], body)};
}

static inline double motion_value(struct motion motion, size_t k)
{
    return k < DIMENSIONS ? component(motion.velocity, k) : motion.omega;
}

static inline struct motion motion_plus(struct motion a, struct motion b)
{
    return (struct motion){plus(a.velocity, b.velocity), a.omega + b.omega};
}

static inline struct point velocity_at(struct motion motion, struct point arm)
{
    return plus(motion.velocity, times(left_of(arm), motion.omega));
}

static inline double spin_rate(struct motion motion)
{
    return fabs(motion.omega);
}

/* Of its outline, which a disc's turning does not move. */
static inline double turning_rate(const body_shape *shape, struct motion motion)
{
    return shape->half_length > 0 ? motion.omega : 0;
}

/* How far its outline may lie from the one that it had, once it has turned for `dt` more. */
static inline double turning_margin(const body_shape *shape, const body_shape *before,
                                    struct motion motion, double dt)
{
    return shape->half_length *
           fmin(fabs(cross(shape->axis, before->axis)) + fabs(motion.omega * dt), 1);
}

/* On a, from jn and jt. */
static inline struct point impulse_vector(struct point normal, const double *impulse)
{
    return minus(times(normal, impulse[0]), times(left_of(normal), impulse[1]));
}

static inline struct motion gain_from(const struct set *set, size_t body, struct point impulse,
                                      struct point arm)
{
    return (struct motion){times(impulse, set_body_value(set, BODY_INV_MASS, body)),
                           cross(arm, impulse) * set_body_value(set, BODY_INV_INERTIA, body)};
}

#endif
