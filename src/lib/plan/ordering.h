/* An ordering decides in what order each body meets its contacts, and so decides the bits. */
#ifndef CAROM_LIB_PLAN_ORDERING_H
#define CAROM_LIB_PLAN_ORDERING_H

#include "plan.h"

struct ordering {
    const char *name;
    /* Fills in the plan's colouring, and its bandwidth in the caller's numbering. */
    bool (*colour)(struct plan *plan);
    bool joins_rows; /* into manifolds, before they are coloured */
};

extern const struct ordering ordering_greedy, ordering_manifold;

/* Every ordering, then null. */
extern const struct ordering *const ordering_table[];

/* Null if there is none of that name. */
const struct ordering *ordering_named(const char *name);

#endif
