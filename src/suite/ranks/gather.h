/* Bringing a share's columns to rank 0, in the order of the whole. */
#ifndef CAROM_SUITE_RANKS_GATHER_H
#define CAROM_SUITE_RANKS_GATHER_H

#include "share.h"
#include "suite/set/rows.h"

/* One of a part's columns, of cells up to 8 bytes wide. */
struct shared_column {
    size_t part;
    struct array own;
    /* `own` holds rows of bodies, and they are to come as the whole's rows, or as their ids. With
     * no data it stands for every body in turn. */
    enum { AS_THEY_ARE, AS_WHOLE_ROWS, AS_IDS } form;
};

/* Fills rank 0's `into` with `count` of the whole's rows, from `first`. It is collective, and false
 * if memory ran out or the ranks have stopped. */
bool gather_rows(const struct set *set, struct shared_column column, uint64_t first, size_t count,
                 void *into);

/* Whether one process could hold the whole. `purpose` completes "which is needed". */
bool can_be_gathered(const struct set *set, const char *purpose, struct failure *failure);

#endif
