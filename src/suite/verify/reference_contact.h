/* The law at one contact, in double precision. It shares no code with the kernels. */
#ifndef CAROM_SUITE_VERIFY_REFERENCE_CONTACT_H
#define CAROM_SUITE_VERIFY_REFERENCE_CONTACT_H

#include "suite/set/set.h"

/* One contact's geometry and masses, in the letters of docs/law.md. */
struct reference_contact {
    size_t a, b;
    double nx, ny, an, at, bn, bt;
    double ma, mb, ia, ib;
    double kn, kt, c, mu;
    double reduced; /* the divisor of mt, or 0 where mt is 0 */
    bool locked;    /* nothing can move along the normal */
};

struct reference_contact reference_contact(const struct set *set, size_t row);

struct reference_components {
    double n, t;
};

/* Of the contact's two points, from its bodies' velocities or movements. The terms of gn are added
 * in the law's order, so that kernels in double precision take the same side of any tie. */
struct reference_components reference_relative(const struct reference_contact *c, const double *a,
                                               const double *b);

/* Adds the effect of an impulse to the velocities of the contact's two bodies. */
void reference_apply(const struct reference_contact *c, double jn, double jt, double *a, double *b);

/* What the kick adds to one of a body's velocities. */
double reference_kick(const struct set *set, size_t body, size_t axis);

double reference_inverse_mass(const struct set *set, size_t body, size_t axis);

/* A body's velocities as they were given, or after the kick. */
void reference_initial(const struct set *set, size_t body, bool kicked, double v[VELOCITIES]);

/* The sizes of the terms of gn and gt, added up. Their rounding is in proportion to it. */
double reference_term_size(const struct reference_contact *c, const double *a, const double *b);

struct reference_bounce {
    bool bounces;
    bool is_tied; /* rounding in the set's precision could decide it either way */
    struct reference_components offset[2]; /* un - gn and ut - gt, without a bounce and with one */
    double term_size;                      /* of the offsets */
};

struct reference_bounce reference_bounce(const struct set *set, size_t row, double bounce_below);

/* un and ut after the kick, with no impulse anywhere. */
struct reference_components reference_free(const struct set *set, const struct reference_contact *c,
                                           struct reference_components offset);

/* The change of impulse that satisfies this one contact, whose impulse so far is j. */
struct reference_components reference_update(const struct reference_contact *c,
                                             struct reference_components j,
                                             struct reference_components u);

/* The same as speeds: times kn and kt. The size of it is the contact's residual. */
struct reference_components reference_wanted(const struct reference_contact *c,
                                             struct reference_components j,
                                             struct reference_components u);

/* The larger magnitude, or infinity if either is NaN. */
double reference_size(struct reference_components speeds);

#endif
