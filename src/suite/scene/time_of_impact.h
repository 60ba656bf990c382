/* Finds when two shapes that move and turn at steady rates first come within a distance. */
#ifndef CAROM_SUITE_SCENE_TIME_OF_IMPACT_H
#define CAROM_SUITE_SCENE_TIME_OF_IMPACT_H

#include "narrow_phase.h"

struct motion {
    struct point velocity;
    double omega;
};

static inline struct motion motion_of(const struct reals velocity[VELOCITIES], size_t body)
{
    return (struct motion){{reals_at(velocity[BODY_VX], body), reals_at(velocity[BODY_VY], body)},
                           reals_at(velocity[BODY_OMEGA], body)};
}

static inline struct point velocity_at(struct motion motion, struct point arm)
{
    return plus(motion.velocity, times(left_of(arm), motion.omega));
}

/* A disc's turning does not move its outline. */
static inline double turning_rate(const struct capsule *shape, struct motion motion)
{
    return shape->half_length > 0 ? motion.omega : 0;
}

struct moving_pair {
    struct capsule a, b;
    struct motion of_a, of_b;
};

/* The pair as it is after that time, seen from a frame that moves with b's centre. */
struct moving_pair pair_after(const struct moving_pair *pair, double time);

/* The first time at which the segments are within `distance`, or infinity if that is after
 * `duration`. They are then nearer by at most `precision`, which must be above 0; a pair that only
 * grazes by less than that may be missed. */
double time_of_impact(const struct moving_pair *pair, double duration, double distance,
                      double precision);

#endif
