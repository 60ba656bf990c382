/* From runs of a set's rows to shares. */
#ifndef CAROM_SUITE_RANKS_DEAL_H
#define CAROM_SUITE_RANKS_DEAL_H

#include "share.h"

/* Each rank has the next run of the bodies, and of the contacts, in the same columns. */
struct runs {
    const struct set *set;        /* its a and b are rows of the whole */
    struct whole whole;           /* with no arrays */
    size_t body_run, contact_run; /* a rank's rows, until they run out; above 0 */
};

/* In blocks if they have places, and otherwise with the contacts where they are. It is collective,
 * like the calls of share.h. */
bool deal_runs(struct set *set, const struct runs *runs, struct failure *failure);

#endif
