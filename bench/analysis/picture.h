/* A window on a solved network, small enough to keep with the results and draw in the report. */
#ifndef CAROM_BENCH_ANALYSIS_PICTURE_H
#define CAROM_BENCH_ANALYSIS_PICTURE_H

#include "suite/solve/solve_set.h"

#include <jansson.h>

enum { MOST_PICTURED_CONTACTS = 1200, MOST_PICTURED_BODIES = 2 * MOST_PICTURED_CONTACTS };

/* Whether it is a network with contacts, and its bodies have positions. */
bool can_be_pictured(const struct set *set);

/* Solves the set, and describes the contacts nearest its middle, in 3D on a slice.
 * Null if that failed. */
json_t *take_picture(carom_solver *solver, const struct set *set, struct settings settings,
                     struct failure *failure);

#endif
