/* An ordering decides in what order each body meets its contacts, and so decides the bits. */
#ifndef CAROM_LIB_PLAN_ORDERING_H
#define CAROM_LIB_PLAN_ORDERING_H

#include "plan.h"

struct ordering {
    const char *name;
    /* Fills in the plan's colouring. */
    bool (*colour)(struct plan *plan);
    bool joins_rows; /* into manifolds, before they are coloured */
};

extern const struct ordering ordering_greedy, ordering_manifold, ordering_red_black;

/* Every ordering, then null. */
extern const struct ordering *const ordering_table[];

/* Null if there is none of that name. */
const struct ordering *ordering_named(const char *name);

#endif
