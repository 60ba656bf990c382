/* The plan's buffers, and what its steps share. */
#ifndef CAROM_LIB_PLAN_BUFFERS_H
#define CAROM_LIB_PLAN_BUFFERS_H

#include "plan.h"

enum plan_buffer {
    BUFFER_A,
    BUFFER_B,
    BUFFER_FIXED,
    BUFFER_MARK,
    BUFFER_COLOURS_OF,
    BUFFER_NUMBER,
    BUFFER_SLOT,
    BUFFER_BUCKETS,
    BUFFER_TILES,
    BUFFER_BATCHES,
    BUFFER_ENDS,
    BUFFER_WALL_COPIES,
    BUFFER_CONTACT_SCRATCH,
    BUFFER_BODY_SCRATCH,
    BUFFER_JOINED,
    BUFFER_MANIFOLDS,
    BUFFER_SPANS,
    BUFFER_WINDOWS,
    BUFFER_PARTS,
    BUFFER_BUILDERS,
    BUFFER_QUEUES,
    BUFFER_OVERFLOW,
    BUFFER_OVERFLOW_SCRATCH,
    BUFFER_GIVEN_KINDS,
    BUFFER_KINDS,
    BUFFER_ROWS_BY_KIND,
    BUFFER_SPLIT_ENDS,
    BUFFER_SPLIT_BATCHES,
    BUFFER_SPLIT_OVERFLOW,
    BUFFER_LABELS,
    BUFFER_HASHES,
    BUFFER_SORTING,
    BUFFER_LISTED,
    PLAN_BUFFERS
};

_Static_assert((int)PLAN_BUFFERS <= (int)POOL_BUFFERS, "a pool holds them all");

/* Enough for a thread to be worth its share of a light loop. */
enum { PIECE_CONTACTS = 16384 };

#define RESERVE(plan, buffer, type, count, purpose)                                                \
    ((type *)pool_reserve(&(plan)->pool, buffer, (count) * sizeof(type), purpose))

static inline void repeat_last(uint32_t *values, size_t count)
{
    for (size_t k = 0; count > 0 && k < PLAN_TAIL; k++)
        values[count + k] = values[count - 1];
}

#endif
