/* What the ranks that have copies of a body know of it together. */
#ifndef CAROM_SUITE_SET_COPIES_H
#define CAROM_SUITE_SET_COPIES_H

#include "set.h"

/* Each body has `width` values. The first few become their maxima over its copies, and the rest
 * their sums. It is collective, and leaves those of a whole set alone. False if out of memory. */
bool combine_copies(const struct set *set, double *values, size_t width, size_t maxima);

#endif
