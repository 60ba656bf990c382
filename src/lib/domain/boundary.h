/* The contacts of a rank that open each pass, with messages between their levels: the overflow,
 * each contact on a body that is exchanged, and all that a body meets before one of those. The rest
 * need no message, and any schedule can run them. */
#ifndef CAROM_LIB_DOMAIN_BOUNDARY_H
#define CAROM_LIB_DOMAIN_BOUNDARY_H

#include "lib/plan/plan.h"

struct boundary {
    uint32_t *contacts, *levels;
    struct halo halo;
    /* Of the whole set, as one process would count them. */
    size_t colour_size[COLOURS + 1], rows, manifolds;
};

/* Collective, between a plan's colouring and its numbering. It finishes the colours, and moves the
 * boundary into the plan's overflow. */
bool boundary_make(struct boundary *boundary, struct plan *plan, struct ranks *ranks,
                   const struct sharing *sharing);
void boundary_release(struct boundary *boundary);

#endif
