/* The contacts that take part in a step's bounce, in clusters that share no moving body.
 *
 * A small island takes part whole. Of a larger one, only the contacts on a body that bounces do,
 * and those that passed its impact on, so that the work is in proportion to the impacts. It all
 * follows from the ordering, and so is the same on every variant. */
#ifndef CAROM_LIB_PLAN_CLUSTERS_H
#define CAROM_LIB_PLAN_CLUSTERS_H

#include "kernels/impact.h"
#include "lib/ranks/pieces.h"
#include "plan.h"

struct cluster {
    struct span slots; /* in the list of all */
    uint32_t most_sweeps;
};

struct clusters {
    uint8_t *impacts; /* the input: bits of enum impact_sign, for each slot */
    struct cluster *each;
    size_t count;
    /* On ranks, the first `crossing` of those are pieces, which have a body that is exchanged. A
     * piece has no sweeps if nothing in its whole bounces. */
    size_t crossing;
    struct pieces pieces;
    /* Cluster by cluster, and then in the order of a pass. A slot counts from its kind's first. */
    uint32_t *slots;
    uint8_t *kinds, *colours;

    /* An edge is twice a contact, plus 1 for its body B. Each body has a list of them. */
    uint32_t *first_edge, *next_edge;
    uint8_t *body_flags;
    uint32_t *queue;
    uint8_t *chosen; /* of each contact */
    uint32_t *cluster_of, *unsorted;
};

/* For a plan that is arranged, in the pool's buffers from `index` on. False if out of memory. */
bool clusters_reserve(struct clusters *self, const struct plan *plan, struct pool *pool,
                      size_t index);

/* Without `follows_impacts`, no slot has IMPACT_PASSED_ON. With `sharing` it is collective, follows
 * pieces_begin, and is false if the ranks must stop. */
bool clusters_find(struct clusters *self, const struct plan *plan, const struct sharing *sharing,
                   bool follows_impacts);

#endif
