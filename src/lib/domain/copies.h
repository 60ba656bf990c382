/* The copies of a shared body must be the same, or each rank would solve another problem. */
#ifndef CAROM_LIB_DOMAIN_COPIES_H
#define CAROM_LIB_DOMAIN_COPIES_H

#include "lib/machine/memory.h"
#include "lib/ranks/sharing.h"

/* Collective. Compares those of these columns that are given with the copies on the next lower
 * ranks, in the solver's floating-point mode. Only the rank that finds a difference fails, and it
 * leaves a NaN to the load. */
carom_status compare_copies(const struct sharing *sharing, struct ranks *ranks,
                            const struct body_table *bodies, column_mask columns, struct pool *pool,
                            struct error *error);

#endif
