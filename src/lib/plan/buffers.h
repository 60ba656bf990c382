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
};

#define RESERVE(plan, buffer, type, count, purpose)                                                \
    ((type *)pool_reserve(&(plan)->pool, buffer, (count) * sizeof(type), purpose))

/* Sets the buckets up, all empty: the overflow's, and `batches` times `per_batch` more. */
bool plan_reserve_buckets(struct plan *plan, size_t batches, size_t per_batch);

/* Gives each row its slot, once the manifolds have theirs. */
void plan_place_rows(struct plan *plan);

static inline void repeat_last(uint32_t *values, size_t count)
{
    for (size_t k = 0; count > 0 && k < PLAN_TAIL; k++)
        values[count + k] = values[count - 1];
}

#endif
