/* One impact between two bodies, with its working. The library solves it. */
#ifndef CAROM_SUITE_SCENE_COLLIDE_IMPACT_H
#define CAROM_SUITE_SCENE_COLLIDE_IMPACT_H

#include "geometry.h"
#include "suite/solve/solve_set.h"

/* A body as it is typed on the command line. */
struct collider {
    double shape[SHAPE_COLUMNS], body[BODY_COLUMNS]; /* its row of a set */
    double mass, inertia;
    bool wall; /* a fixed line or plane without end */
};

/* From "mass=2,vx=1" or "wall,angle=0.3". Both are 3D if either has a word or a key of 3D. */
bool colliders_parse(struct collider colliders[2], enum space_index *space,
                     const char *const texts[2], enum precision precision, struct failure *failure);

struct impact {
    struct collider bodies[2]; /* a and b */
    enum space_index space;
    double friction, restitution, tangential_restitution;
    enum precision precision;
};

/* What is tangential, and what is angular, is one number in 2D and a vector in 3D. */
struct impact_state {
    struct motion motion[2];
    double gn, gt[MOST_AXES];
    double momentum[MOST_AXES], energy;
    double angular_momentum[MOST_SPINS]; /* about the point of contact */
};

struct impact_result {
    double normal[MOST_AXES], arm[2][MOST_AXES];
    struct impact_state before, after;
    double kn, kt, coupling, jn, jt[MOST_AXES];
    double sticking_jt[MOST_AXES]; /* what Jt would be with unlimited friction */
    const char *regime;            /* "separate", "stick" or "slide" */
    double lost_normal, lost_tangential;
};

/* Of a's centre, as seen from b's. Angles are degrees from the normal, towards the tangent. */
struct rebound {
    double incidence, angle, normal_ratio, tangential_ratio;
    double spin; /* a's afterwards, about tangent x normal */
    struct impact_result result;
};

/* The contact is where the two just touch, once a is moved along the normal. */
bool solve_impact(carom_solver *solver, const struct impact *impact, struct impact_result *result,
                  struct failure *failure);

/* The same impact at the same speed, with a coming in at another angle. */
bool find_rebound(carom_solver *solver, const struct impact *impact, double incidence,
                  struct rebound *rebound, struct failure *failure);

#endif
