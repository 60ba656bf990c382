/* A set as other solvers take it: M*v = H*J + f and u = H'*v + w + C*J, or with the bodies taken
 * out, u = W*J + q. A contact has an unknown for each dimension: the normal one, then those along
 * the law's tangent in 2D, or along two tangents that make a right-handed frame in 3D. */
#ifndef CAROM_SUITE_VERIFY_POSED_CONTACT_H
#define CAROM_SUITE_VERIFY_POSED_CONTACT_H

#include "suite/set/set.h"

struct posed_contact {
    size_t body[2];                          /* A and B */
    double h[2][MOST_AXES][MOST_VELOCITIES]; /* its rows of H', on each of them, in world axes */
    double offset[MOST_AXES];                /* w: the bounce, the bias and the surface's speed */
    double free[MOST_AXES];       /* q: u after the kick, with the offsets and no impulse */
    double tangent[2][MOST_AXES]; /* as the columns of Jt would hold them */
    double friction;              /* as the law uses it */
    double compliance;
    bool locked; /* nothing can move along the normal: leave it out, with no impulse */
};

struct posed_contact pose_contact(const struct set *set, double bounce_below, size_t row);

/* From a contact's columns of impulse, in the order of the set's space, to its unknowns. */
void pose_impulse(const struct set *set, const struct posed_contact *c, const double *impulse,
                  double *unknowns);
/* And back. */
void unpose_impulse(const struct set *set, const struct posed_contact *c, const double *unknowns,
                    double *impulse);

/* The block of W that gives u at one contact from J at another, by columns as Siconos keeps it:
 * block[dimensions*j + i] is what J[j] adds to u[i]. It is 0 unless they share a body that can
 * move. If both are the same pointer, it includes the compliance. */
void pose_coupling(const struct set *set, const struct posed_contact *at,
                   const struct posed_contact *from, double *block);

#endif
