/* The order of a pass, as the references work it out for themselves. */
#ifndef CAROM_SUITE_VERIFY_REFERENCE_ORDER_H
#define CAROM_SUITE_VERIFY_REFERENCE_ORDER_H

#include "suite/set/set.h"

enum { REFERENCE_COLOURS = 32, REFERENCE_OVERFLOW = -1 };

/* Whether a row has the bodies and the normal of the one before, in a 2D set that has arms. */
bool reference_continues_manifold(const struct set *set, size_t row);

/* Colours the rows, and lists them colour by colour. A null ordering is greedy. With manifolds, a
 * row that continues one shares its colour, unless it would be a third point. False if out of
 * memory. */
bool reference_order(const struct set *set, const struct ordering *ordering, int8_t *colour,
                     uint32_t *order);

#endif
