/* What carom_set_ordering names: a colouring, and whether the plan may have manifolds. */
#ifndef CAROM_LIB_SELECT_ORDERINGS_H
#define CAROM_LIB_SELECT_ORDERINGS_H

#include "lib/plan/ordering.h"

struct ordering {
    const char *name;
    bool (*colour)(struct plan *plan);
    bool joins_rows;
};

extern const struct ordering ordering_greedy, ordering_manifold, ordering_red_black;

/* Every ordering, then null. */
extern const struct ordering *const ordering_table[];

/* Null if there is none of that name. */
const struct ordering *ordering_named(const char *name);

#endif
