/* Finds the contact points of two shapes. Every shape is a segment with a radius. */
#ifndef CAROM_SUITE_SCENE_NARROW_PHASE_H
#define CAROM_SUITE_SCENE_NARROW_PHASE_H

#include "plane.h"

struct capsule {
    struct point centre, axis;
    double half_length, radius;
    bool fixed;
};

struct capsule capsule_of(const struct set *set, size_t body);

struct contact_point {
    struct point normal;       /* from b to a */
    struct point arm_a, arm_b; /* to the middle of the overlap */
    double ra, rb;             /* the same, from the nearest points of the segments */
    double distance;           /* of those points; 0 if the segments cross */
    enum flat_side { NO_FLAT_SIDE, SIDE_OF_A, SIDE_OF_B } flat; /* which gives the normal */
    bool crossed;
    bool coincident; /* nothing says which side is which, so the normal is a choice */
};

/* Finds where the segments are at most `reach` apart, nearest first, and returns how many places
 * that is: two for shapes that lie along each other. */
size_t collide_capsules(const struct capsule *a, const struct capsule *b, double reach,
                        struct contact_point manifold[2]);

/* The contact as it will be once the shapes just touch: each arm ends on its own surface. */
struct contact_point at_surfaces(struct contact_point contact, const struct capsule *a,
                                 const struct capsule *b);

/* An angle is rarely exact, so a shape laid against a wall may miss it by this much.
 * `collide_capsules` allows for it. */
double rounding_between(const struct capsule *a, const struct capsule *b);

/* Adds a contact to a set that has room for it, in the set's own form. */
void record_contact(struct set *set, uint32_t a, uint32_t b, const struct contact_point *contact);

#endif
