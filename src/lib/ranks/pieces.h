/* Groups of bodies that cross ranks. Each rank knows only its own pieces of them. Pieces that have
 * a body in common join into a whole, which can then pool what its pieces know.
 *
 * The steps: pieces_begin; then any number of times fill in `of_body`, pieces_join and pool. The
 * two that return a bool are collective, and are false once the ranks must stop. The others send
 * messages only between ranks that have a body or a whole in common. */
#ifndef CAROM_LIB_RANKS_PIECES_H
#define CAROM_LIB_RANKS_PIECES_H

#include "lib/machine/memory.h"
#include "sharing.h"

#define NO_PIECE UINT32_MAX

struct pieces {
    struct ranks *ranks;
    const struct neighbours *moving;
    /* For each body that is exchanged: NO_PIECE on all its copies, or on none. */
    uint32_t *of_body;
    void *records; /* room for one for each piece, for the caller to fill and pool */

    /* A whole has a root, which is one of its pieces. On each rank, one piece leads the others that
     * have the same root, and speaks to the root's rank for them all. */
    uint32_t *leader, *followers;
    size_t follower_count;
    struct neighbours leaders, roots; /* their rows are pieces */

    size_t most_bytes; /* of a record */
    char *buffer;
    struct pool pool;
};

/* The pool's buffers from here on are the caller's. */
enum { PIECES_BUFFERS = 16 };

/* Null if memory ran out, which it notes for the ranks. */
void *pieces_reserve(struct pieces *self, size_t index, size_t bytes);

/* Each piece must have a body that is exchanged. */
bool pieces_begin(struct pieces *self, struct ranks *ranks, const struct neighbours *moving,
                  size_t bodies, size_t most_bytes);

/* Takes one record into another. The result must not depend on the order. */
typedef void record_fold(void *into, const void *from);

/* Folds the byte of every other copy of a body into this one's. */
void pieces_share_flags(const struct pieces *self, uint8_t *flags, record_fold *fold);

/* Its rounds grow with the logarithm of a whole's pieces. */
bool pieces_join(struct pieces *self, size_t count);

/* Leaves each piece the fold of the records of its whole. */
void pieces_pool(const struct pieces *self, size_t bytes, record_fold *fold);

/* Takes wholes out of later pools. All the pieces of each must be marked at once. */
void pieces_drop(struct pieces *self, const bool *is_dropped);

#endif
