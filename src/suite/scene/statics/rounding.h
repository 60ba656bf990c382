/* A file with few digits opens contacts that barely touch, and a stiff packing then falls apart. */
#ifndef CAROM_SUITE_SCENE_STATICS_ROUNDING_H
#define CAROM_SUITE_SCENE_STATICS_ROUNDING_H

#include "suite/set/set.h"

/* The gap that closes them again, for a set with places and radii. It goes by the digits that the
 * places show, as they stand or as shares of the box, and takes those to be at least 6. */
double gap_of_rounding(const struct set *set);

/* The round contacts that are open by more than the arithmetic's own rounding. */
size_t count_opened(const struct set *set);

/* The nearest number with so many significant digits. */
double to_digits(double value, int digits);

#endif
