/* A set's rows as vectors, whatever its space. In 2D every z is 0, and a spin is about z. */
#ifndef CAROM_SUITE_SCENE_MOTION_H
#define CAROM_SUITE_SCENE_MOTION_H

#include "suite/set/set.h"
#include "suite/util/vector_3d.h"

static const enum shape_column place_columns[MOST_AXES] = {SHAPE_X, SHAPE_Y, SHAPE_Z};

static inline struct vector centre_of(const struct set *set, size_t body)
{
    return (struct vector){set->shape[SHAPE_X][body], set->shape[SHAPE_Y][body],
                           set_shape_value(set, SHAPE_Z, body)};
}

static inline void put_centre(struct set *set, size_t body, struct vector centre)
{
    for (size_t k = 0; k < set_space(set)->dimensions; k++)
        set->shape[place_columns[k]][body] = component(centre, k);
}

/* From three consecutive columns. */
static inline struct vector shape_vector(const struct set *set, enum shape_column x, size_t body)
{
    return (struct vector){set_shape_value(set, x, body), set_shape_value(set, x + 1, body),
                           set_shape_value(set, x + 2, body)};
}

/* Of a box in 3D. A set need not give one, nor scale it to length 1. */
static inline struct quaternion orientation_of(const struct set *set, size_t body)
{
    const double w = set_shape_value(set, SHAPE_QW, body);
    const struct vector v = shape_vector(set, SHAPE_QX, body);
    const double length = sqrt(w * w + dot(v, v));
    return length > 0 ? (struct quaternion){w / length, times(v, 1 / length)}
                      : (struct quaternion){1, ORIGIN};
}

/* Gravity acts against it. */
static inline size_t up_axis(const struct set *set)
{
    return set_space(set)->dimensions - 1;
}

static inline enum body_column upward_kick(const struct set *set)
{
    return set_space(set)->kick[up_axis(set)];
}

static inline struct vector normal_of(const struct set *set, size_t row)
{
    const struct vector normal = {set_contact_value(set, CONTACT_NX, row),
                                  set_contact_value(set, CONTACT_NY, row),
                                  set_contact_value(set, CONTACT_NZ, row)};
    return divided(normal, norm(normal));
}

static inline struct vector vector_at(const struct reals columns[MOST_AXES], size_t row)
{
    return (struct vector){reals_at(columns[0], row), reals_at(columns[1], row),
                           reals_at(columns[2], row)};
}

/* As the set's columns would hold it, where a -0 becomes 0. */
static inline struct vector rounded_for(const struct set *set, struct vector a)
{
    return plus((struct vector){set_round(set, a.x), set_round(set, a.y), set_round(set, a.z)},
                ORIGIN);
}

struct motion {
    struct vector velocity, omega;
};

static inline struct motion motion_plus(struct motion a, struct motion b)
{
    return (struct motion){plus(a.velocity, b.velocity), plus(a.omega, b.omega)};
}

static inline struct vector velocity_at(const struct motion *motion, struct vector arm)
{
    return plus(motion->velocity, cross(motion->omega, arm));
}

/* Of a space's velocity k, among the six numbers of a motion. */
static inline double *motion_value(struct motion *motion, const struct space *space, size_t k)
{
    const size_t place = k < space->dimensions ? k : k + MOST_VELOCITIES - space->velocities;
    return (double *)((char *)motion + place * sizeof(double));
}

/* From columns in the order of the set's space, or else from the set's own velocities. It writes
 * only what the space has, so the motions must start as zeros. */
static inline void read_motions(const struct set *set, const struct reals *given,
                                struct motion *motions)
{
    const struct space *space = set_space(set);
    for (size_t k = 0; k < space->velocities; k++) {
        const struct reals column = given ? given[k] : set->body[space->velocity[k]];
        for (size_t body = 0; body < set->bodies; body++)
            *motion_value(&motions[body], space, k) = reals_at(column, body);
    }
}

static inline struct motion motion_of(const struct set *set, size_t body)
{
    const struct space *space = set_space(set);
    struct motion motion = {ORIGIN, ORIGIN};
    for (size_t k = 0; k < space->velocities; k++)
        *motion_value(&motion, space, k) = set_body_value(set, space->velocity[k], body);
    return motion;
}

static inline void put_motion(struct set *set, size_t body, struct motion motion)
{
    const struct space *space = set_space(set);
    for (size_t k = 0; k < space->velocities; k++)
        reals_put(set->body[space->velocity[k]], body, *motion_value(&motion, space, k));
}

/* The bodies moving at steady velocities for a time. */
struct movement {
    const struct motion *of;
    double dt;
};

#endif
