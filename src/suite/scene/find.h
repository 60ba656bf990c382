/* Finds the contacts among discs, segments and capsules, in double precision. */
#ifndef CAROM_SUITE_SCENE_FIND_H
#define CAROM_SUITE_SCENE_FIND_H

#include "narrow_phase.h"
#include "suite/util/failure.h"

/* The contacts come in order of a, then of b, with a > b. `coincident` counts those whose normal
 * had to be chosen: (0, 1) for two discs. In a periodic box each image that touches is a contact,
 * and a body wider than the box is refused. */
bool find_contacts(struct set *set, double gap, size_t *coincident, struct failure *failure);

/* Shapes touch when they are at most `gap` times the sum of their radii apart; two with no radius
 * go by the shorter one's length instead. This is the distance of their segments. */
static inline double touching_distance(const struct capsule *a, const struct capsule *b, double gap)
{
    const double radii = a->radius + b->radius;
    return radii > 0 ? (1 + gap) * radii : gap * 2 * fmin(a->half_length, b->half_length);
}

/* A shape's share of that gap, whatever it touches. */
static inline double gap_margin(const struct capsule *shape, double gap)
{
    return (gap > 0 ? gap : 0) * (shape->radius > 0 ? shape->radius : shape->half_length);
}

/* Empties the set's contacts, and makes room for `record_contact`, with these further columns. The
 * contacts are round unless a body with a length can turn. */
bool clear_contacts(struct set *set, size_t room, unsigned columns, struct failure *failure);

#endif
