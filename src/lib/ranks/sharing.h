/* Which of a rank's bodies other ranks have copies of. */
#ifndef CAROM_LIB_RANKS_SHARING_H
#define CAROM_LIB_RANKS_SHARING_H

#include "lib/columns/rows.h"
#include "ranks.h"

/* A run of `rows`. The neighbour lists the same bodies, in the same order. */
struct neighbour {
    int rank;
    size_t begin, end;
};

struct neighbours {
    size_t count;
    struct neighbour *each; /* by rising rank */
    size_t row_count;
    uint32_t *rows; /* of this rank's bodies */
};

/* Appends a row, in a list that has room, for its highest rank so far or a higher one. */
void neighbours_add(struct neighbours *list, int rank, uint32_t row);

/* The rank that has that place in `rows`. */
int neighbour_at(const struct neighbours *list, size_t place);

/* Sends a record for each row of `to`, and receives one for each of `from`. It must follow an
 * agreement. */
void exchange_records(struct ranks *ranks, const struct neighbours *to, void *out,
                      const struct neighbours *from, void *in, size_t record_bytes);

enum {
    BODY_IS_SHARED = 1,
    BODY_IS_EXCHANGED = 2, /* it also moves */
    BODY_IS_COPY = 4       /* a lower rank has it, and counts it in any sum */
};

struct sharing {
    uint64_t *ids;  /* of each body */
    uint8_t *flags; /* of each body */
    struct neighbours
        moving; /* for each body that is exchanged, all the other ranks that have it */
    /* For any shared body, the nearest rank below and above. So a floor that all share costs each
     * of them little. */
    struct neighbours lower, higher;
    /* A link is a place in `moving.rows`. Each body has a list of its own, up to NO_LINK. */
    uint32_t *first_link, *next_link;
};

#define NO_LINK UINT32_MAX

#define EACH_LINK(link, sharing, body)                                                             \
    for (uint32_t link = (sharing)->first_link[body]; (link) != NO_LINK;                           \
         (link) = (sharing)->next_link[link])

/* What a call returns if another rank has failed, or `lacks_memory` is set. The error that the
 * ranks then agree on replaces it. */
static inline carom_status ranks_stopped(struct error *error)
{
    return error_set(error, CAROM_OUT_OF_ORDER, NOWHERE, "another rank has failed");
}

/* Collective. It refuses an id that repeats on one rank. It must run in the solver's floating-point
 * mode. */
carom_status sharing_find(struct sharing *sharing, struct ranks *ranks,
                          const struct body_table *bodies, struct error *error);
void sharing_release(struct sharing *sharing);

#endif
