/* Shapes and motions in 3D, for geometry.h. shapes_2d.h explains each function. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_SHAPES_3D_H
#define CAROM_SUITE_SCENE_COLLIDE_SHAPES_3D_H

#include "point.h"

enum { SPINS = 3, TANGENTIAL_VALUES = 3, SHAPES_HAVE_LENGTHS = false };

static inline struct point cross(struct point a, struct point b)
{
    return (struct point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* A plane has two sides and no end, and keeps its direction. */
typedef struct sphere_or_plane {
    struct point centre, normal; /* a sphere's is 0 */
    double radius;
    bool fixed, is_plane;
} body_shape;

/* A normal of any length above 0 makes it a plane. */
static inline body_shape sphere_or_plane(struct point centre, struct point normal, double radius,
                                         bool fixed)
{
    const double size = taxicab_norm(normal);
    if (size > 0) {
        normal = divided(normal, size); /* or its square might overflow */
        normal = divided(normal, norm(normal));
    }
    return (body_shape){centre, normal, radius, fixed, size > 0};
}

static inline bool is_plane(const body_shape *shape)
{
    return shape->is_plane;
}

static inline double half_length_of(const body_shape *shape)
{
    (void)shape;
    return 0;
}

static inline bool has_boxes(const struct set *set)
{
    (void)set;
    return false;
}

static inline struct point given_normal(const struct set *set, size_t body)
{
    return (struct point){set_shape_value(set, SHAPE_NX, body),
                          set_shape_value(set, SHAPE_NY, body),
                          set_shape_value(set, SHAPE_NZ, body)};
}

static inline bool has_flat_side(const struct set *set, size_t body)
{
    return taxicab_norm(given_normal(set, body)) > 0;
}

/* No shape is long, so the world's axes serve every bounding volume. */
struct frame {
    char unused;
};

#define WORLD_FRAME ((struct frame){0})

static inline struct frame frame_of(const body_shape *shape)
{
    (void)shape;
    return WORLD_FRAME;
}

static inline struct point frame_axis(struct frame frame, size_t k)
{
    (void)frame;
    return unit_along(k);
}

static inline double in_frame(struct frame frame, struct point vector, size_t k)
{
    (void)frame;
    return component(vector, k);
}

static inline bool is_same_frame(struct frame a, struct frame b)
{
    (void)a, (void)b;
    return true;
}

struct motion {
    struct point velocity, omega;
};

static inline struct motion motion_of(const struct reals *velocity, size_t body)
{
    return (struct motion){point_at(velocity, body), point_at(velocity + DIMENSIONS, body)};
}

static inline double motion_value(struct motion motion, size_t k)
{
    return component(k < DIMENSIONS ? motion.velocity : motion.omega, k % DIMENSIONS);
}

static inline struct motion motion_plus(struct motion a, struct motion b)
{
    return (struct motion){plus(a.velocity, b.velocity), plus(a.omega, b.omega)};
}

static inline struct point velocity_at(struct motion motion, struct point arm)
{
    return plus(motion.velocity, cross(motion.omega, arm));
}

static inline double spin_rate(struct motion motion)
{
    return norm(motion.omega);
}

static inline double turning_rate(const body_shape *shape, struct motion motion)
{
    (void)shape, (void)motion;
    return 0;
}

static inline double turning_margin(const body_shape *shape, const body_shape *before,
                                    struct motion motion, double dt)
{
    (void)shape, (void)before, (void)motion, (void)dt;
    return 0;
}

static inline struct point impulse_vector(struct point normal, const double *impulse)
{
    return plus(times(normal, impulse[0]), point_from(impulse + 1));
}

static inline struct motion gain_from(const struct set *set, size_t body, struct point impulse,
                                      struct point arm)
{
    double i[TENSOR_ENTRIES];
    set_inv_inertia(set, body, i);
    const struct point moment = cross(arm, impulse);
    return (struct motion){times(impulse, set_body_value(set, BODY_INV_MASS, body)),
                           {dot((struct point){i[0], i[3], i[4]}, moment),
                            dot((struct point){i[3], i[1], i[5]}, moment),
                            dot((struct point){i[4], i[5], i[2]}, moment)}};
}

#endif
