/* How a cluster bounces: it is swept until it settles, and then its work is limited. That goes in
 * stages, each of which visits all its contacts in their order. What they find decides the next. */
#ifndef CAROM_LIB_STATE_SETTLING_H
#define CAROM_LIB_STATE_SETTLING_H

#include "lib/ranks/short_sum.h"
#include "packing.h"

enum { CLUSTER_GRAIN = 16 }; /* threads take this many at a time */

/* Some of a cluster's contacts, and their packed copy if they have one. */
struct members {
    const struct state *state;
    struct span places;
    const struct packing *packing;
};

enum stage {
    STAGE_AIM,
    STAGE_SWEEP,
    /* The work is a parabola in the share of the bounce that is taken, so three values give it. */
    STAGE_WEIGH_WHOLE,
    STAGE_TAKE_NONE,
    STAGE_WEIGH_NONE,
    STAGE_TAKE_HALF,
    STAGE_WEIGH_HALF,
    STAGE_TAKE_SHARE,
    STAGE_DONE
};

struct settling {
    enum stage stage;
    uint32_t sweeps_left;
    double fastest;           /* impact */
    double whole, none, half; /* twice the work */
};

/* Of one stage. Start from zeros. */
struct findings {
    double fastest;
    bool is_unsettled;
    struct short_sum twice_the_work;
};

/* Takes the contacts through the stage, and adds to its findings. */
void settling_visit(const struct settling *self, struct members members, struct findings *found);

/* A record_fold, for contacts that were visited apart. */
void add_findings(void *into, const void *from);

/* Once all the contacts have been visited. */
void settling_advance(struct settling *self, const struct findings *found);

/* All the stages, for a cluster that has no contact elsewhere. */
void settle_cluster(const struct state *state, struct cluster cluster, struct packing_room *room);

#endif
