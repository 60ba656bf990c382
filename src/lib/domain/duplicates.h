/* A contact that is given twice, as a simulation code's ghost pairs easily are. */
#ifndef CAROM_LIB_DOMAIN_DUPLICATES_H
#define CAROM_LIB_DOMAIN_DUPLICATES_H

#include "lib/columns/rows.h"
#include "lib/plan/plan.h"

struct duplicate {
    bool exists, is_reversed;
    size_t rows[2];
};

/* Finds two rows with the same bodies, normal, radii, arms and gap, either way round. It uses the
 * plan's sorting room, and must run in the solver's floating-point mode. False if out of memory. */
bool find_duplicate(struct plan *plan, const struct contact_table *contacts,
                    struct duplicate *found);

#endif
