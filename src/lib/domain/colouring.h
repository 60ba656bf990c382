/* Finishes the colours of "hashed" across ranks. */
#ifndef CAROM_LIB_DOMAIN_COLOURING_H
#define CAROM_LIB_DOMAIN_COLOURING_H

#include "lib/plan/plan.h"

struct levelled {
    uint32_t level, contact;
};

/* A rank's part of the whole set's overflow. A level is one above the last on either body. */
struct overflow_levels {
    struct levelled *each; /* release it with free */
    size_t count;
    size_t levels; /* on all the ranks */
};

/* Collective. It colours what the keys left, and leaves the colours of all ranks in `colours_of`.
 */
bool colour_across_ranks(struct plan *plan, struct ranks *ranks, const struct sharing *sharing,
                         struct overflow_levels *overflow);

#endif
