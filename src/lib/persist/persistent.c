#include "persistent.h"

_Static_assert((int)BODY_ARRAYS <= (int)MOST_ARRAYS, "a table holds them all");

static void size_bodies(struct table *table, const struct space *space, uint32_t real_bytes)
{
    uint32_t *bytes = table->row_bytes;
    bytes[0] = TENANCY_WORDS * sizeof(uint32_t);
    bytes[BODY_ARRAY_MANIFOLDS] = bytes[BODY_ARRAY_COLOURS] = sizeof(uint32_t);
    bytes[BODY_ARRAY_FIXED] = 1;
    EACH_COLUMN (k, space->body_columns | LIMIT_COLUMNS)
        bytes[BODY_ARRAY_COLUMNS + k] = real_bytes;
    for (size_t k = 0; k < space->velocities; k++)
        bytes[BODY_ARRAY_ACCELERATIONS + k] = bytes[BODY_ARRAY_MOVES + k] =
            bytes[BODY_ARRAY_EARLIER + k] = real_bytes;
}

static void size_manifolds(struct table *table, const struct space *space, uint32_t real_bytes)
{
    uint32_t *bytes = table->row_bytes;
    bytes[MANIFOLD_ARRAY_HEADS] = sizeof(struct manifold_head);
    bytes[MANIFOLD_ARRAY_RECORDS] = (uint32_t)record_reals(space->dimensions) * real_bytes;
    bytes[MANIFOLD_ARRAY_HISTORIES] =
        (uint32_t)(most_points(space) * history_reals(space->dimensions)) * real_bytes;
    bytes[MANIFOLD_ARRAY_A] = bytes[MANIFOLD_ARRAY_B] = bytes[MANIFOLD_ARRAY_SLOTS] =
        bytes[MANIFOLD_ARRAY_QUEUE] = bytes[MANIFOLD_ARRAY_BINS] = bytes[MANIFOLD_ARRAY_SORTED] =
            sizeof(uint32_t);
    bytes[MANIFOLD_ARRAY_MARKS] = bytes[MANIFOLD_ARRAY_KINDS] = bytes[MANIFOLD_ARRAY_PLACES] =
        bytes[MANIFOLD_ARRAY_PENDING] = 1;
}

struct persistent persistent_of(const struct space *space, enum precision precision)
{
    static atomic_uint made;
    const uint32_t mark = 2 * atomic_fetch_add(&made, 1) % (1u << (64 - MARK_SHIFT));
    struct persistent self = {
        .space = space,
        .precision = precision,
        .bodies = {.rows = 1, .mark = mark},
        .manifolds = {.rows = 1, .mark = mark + 1},
        .kinds = {kind_index(&kind_round), kind_index(&kind_general), kind_index(&kind_manifold)},
        .error_lock = ATOMIC_FLAG_INIT};
    size_bodies(&self.bodies, space, (uint32_t)precision_bytes(precision));
    size_manifolds(&self.manifolds, space, (uint32_t)precision_bytes(precision));
    return self;
}

void persistent_release(struct persistent *self)
{
    table_release(&self->bodies);
    table_release(&self->manifolds);
    pool_release(&self->layout.pool);
    self->layout = (struct layout){.is_made = false};
    self->space = NULL;
}
