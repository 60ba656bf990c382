/* What carom_set_ordering names: a colouring, what it reads, and where rows join into manifolds. */
#ifndef CAROM_LIB_SELECT_ORDERINGS_H
#define CAROM_LIB_SELECT_ORDERINGS_H

#include "lib/kind/kind.h"
#include "lib/plan/ordering.h"

struct ordering {
    const char *name;
    bool (*colour)(struct plan *plan);
    enum { FOLLOWS_ROWS, FOLLOWS_KEYS, FOLLOWS_COLOURS } follows;
    unsigned joining_models; /* a bit for each */
};

extern const struct ordering ordering_greedy, ordering_manifold, ordering_red_black,
    ordering_hashed, ordering_given;

/* The one that is named, or else the default. */
static inline const struct ordering *ordering_for(const struct ordering *named, bool steps)
{
    return named ? named : steps ? &ordering_hashed : &ordering_greedy;
}

static inline bool ordering_joins(const struct ordering *ordering, const struct model *model)
{
    return ordering->joining_models >> model->index & 1;
}

/* Every ordering, then null. */
extern const struct ordering *const ordering_table[];

/* Null if there is none of that name. */
const struct ordering *ordering_named(const char *name);

#endif
