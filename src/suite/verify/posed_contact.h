/* A set as other solvers take it: M*v = H*J + f and u = H'*v + w, or with the bodies taken out,
 * u = W*J + q. Each contact has two unknowns, the normal one first. */
#ifndef CAROM_SUITE_VERIFY_POSED_CONTACT_H
#define CAROM_SUITE_VERIFY_POSED_CONTACT_H

#include "suite/set/set.h"

struct posed_contact {
    size_t body[2];                    /* A and B */
    double h[2][IMPULSES][VELOCITIES]; /* its rows of H', on each of them */
    double offset[IMPULSES];           /* w: the bounce, the bias and the surface's speed */
    double free[IMPULSES];             /* q: u after the kick, with the offsets and no impulse */
    double friction;                   /* as the law uses it */
    bool locked; /* nothing can move along the normal: leave it out, with no impulse */
};

struct posed_contact pose_contact(const struct set *set, double bounce_below, size_t row);

/* The block of W that gives u at one contact from J at another, by columns as Siconos keeps it:
 * block[2*j + i] is what J[j] adds to u[i]. It is 0 unless they share a body that can move. */
void pose_coupling(const struct set *set, const struct posed_contact *at,
                   const struct posed_contact *from, double block[IMPULSES * IMPULSES]);

#endif
