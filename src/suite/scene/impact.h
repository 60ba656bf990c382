/* One impact between two bodies, with its working. The library solves it. */
#ifndef CAROM_SUITE_SCENE_IMPACT_H
#define CAROM_SUITE_SCENE_IMPACT_H

#include "collider.h"
#include "geometry.h"
#include "suite/solve/solve_set.h"

struct impact {
    struct collider bodies[2]; /* a and b */
    double friction, restitution, tangential_restitution;
    enum precision precision;
    struct contact_point contact;
};

/* Finds the contact, having moved a along the normal until the two just touch. */
bool impact_place(struct impact *impact, struct failure *failure);

struct impact_state {
    double velocity[2][VELOCITIES];
    double gn, gt;
    struct point momentum;
    double angular_momentum, energy; /* the first is about the point of contact */
};

struct impact_result {
    struct impact_state before, after;
    double kn, kt, coupling, jn, jt;
    double sticking_jt; /* what Jt would be with unlimited friction */
    const char *regime; /* "separate", "stick" or "slide" */
    double lost_normal, lost_tangential;
};

bool impact_solve(carom_solver *solver, const struct impact *impact, struct impact_result *result,
                  struct failure *failure);

/* Of a's centre, as seen from b's. Angles are degrees from the normal, towards the tangent. */
struct rebound {
    double incidence, angle, normal_ratio, tangential_ratio;
    struct impact_result result;
};

/* The same impact at the same speed, with a coming in at another angle. */
bool impact_rebound(carom_solver *solver, const struct impact *impact, double incidence,
                    struct rebound *rebound, struct failure *failure);

#endif
