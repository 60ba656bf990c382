/* Bodies and manifolds that stay in the solver from step to step.
 *
 * The bodies are columns, which a step loads as it would the caller's. A manifold has a record, and
 * while it has points, a colour and a slot. The colours are part of the problem. The slots are only
 * a layout, which can be made again at any time without changing a bit.
 *
 * All of this must run in the solver's floating-point mode. */
#ifndef CAROM_LIB_PERSIST_PERSISTENT_H
#define CAROM_LIB_PERSIST_PERSISTENT_H

#include "kernels/record.h"
#include "lib/state/state.h"
#include "table.h"

/* The arrays of the table of bodies. Row 0, and any row that is not in use, is fixed and at rest.
 */
enum {
    BODY_ARRAY_MANIFOLDS = 1, /* uint32_t: how many it has */
    BODY_ARRAY_COLOURS,       /* uint32_t: as the plan's */
    BODY_ARRAY_FIXED,         /* uint8_t: as the plan's */
    BODY_ARRAY_COLUMNS,       /* reals, from here on */
    BODY_ARRAY_ACCELERATIONS = BODY_ARRAY_COLUMNS + BODY_COLUMNS,
    BODY_ARRAY_MOVES = BODY_ARRAY_ACCELERATIONS + MOST_VELOCITIES,
    BODY_ARRAY_EARLIER = BODY_ARRAY_MOVES + MOST_VELOCITIES, /* the velocities before the step */
    BODY_ARRAYS = BODY_ARRAY_EARLIER + MOST_VELOCITIES
};

/* And of the manifolds. One with no colour joins body 0 to itself in the plan's graph. */
enum {
    MANIFOLD_ARRAY_HEADS,
    MANIFOLD_ARRAY_RECORDS,
    MANIFOLD_ARRAY_HISTORIES,
    MANIFOLD_ARRAY_A,     /* uint32_t: as the plan's */
    MANIFOLD_ARRAY_B,     /* uint32_t */
    MANIFOLD_ARRAY_MARKS, /* uint8_t */
    /* The rest belong to the layout. */
    MANIFOLD_ARRAY_SLOTS,   /* uint32_t: as the plan's */
    MANIFOLD_ARRAY_KINDS,   /* uint8_t */
    MANIFOLD_ARRAY_PLACES,  /* uint8_t: enum place_of_history */
    MANIFOLD_ARRAY_PENDING, /* uint8_t: the next step must look at its colour and its slot */
    MANIFOLD_ARRAY_QUEUE,   /* uint32_t: these three are scratch */
    MANIFOLD_ARRAY_BINS,
    MANIFOLD_ARRAY_SORTED,
};

enum { MARK_OF_NONE = MARK_A_FIXED | MARK_B_FIXED | (COLOURS - 1) };

/* Half a cache line. With its record, it is all that setting a manifold usually touches. */
struct manifold_head {
    uint32_t generation; /* the table's, as is `a` in a row that is not in use */
    uint32_t a, b;
    uint32_t ids[CAROM_MAX_POINTS];
    uint16_t count; /* which leaves no padding, for a snapshot holds these bytes */
    bool is_round;
    atomic_bool is_held; /* by a thread that is setting or getting it */
};

enum place_of_history { HAS_NO_SLOT, IN_ITS_SLOT, OUT_OF_ITS_SLOT };

/* What the caller has ever used. A step pays only for these. */
enum {
    USES_TENSORS = 1,
    USES_DAMPING = 2,
    USES_CAPS = 4,
    USES_LOCKS = 8,
    USES_ROLLING = 16,
    USES_RESTITUTION = 32,
    USES_SURFACE = 64
};

/* The manifolds of one colour and kind that one thread runs, with room for more. */
struct bucket {
    uint32_t begin, count, room;
    uint32_t holes;   /* among the count */
    uint32_t nothing; /* the body of its padding, or 0 until it needs one */
};

struct layout {
    bool is_made;     /* the solver's state is this layout */
    bool is_outgrown; /* some manifolds lack a slot, or the plan no longer fits the tables */
    bool overflow_changed;
    size_t manifolds, changes;       /* when it was made, and since */
    size_t body_room, manifold_room; /* of the tables, whose arrays the plan points into */
    size_t parts;
    struct bucket *buckets; /* null if the planner made it, and so left no room */
    uint16_t *part_of;      /* by a body's number */
    uint32_t *record_of;    /* by slot */
    uint32_t *holes;        /* each bucket's, from its own first slot on */
    size_t hole_count;
    size_t waste;          /* so far, in the work of one manifold for one step */
    uint32_t *free_copies; /* of walls */
    size_t free_copy_count, copy_room;
    struct pool pool;
};

struct persistent {
    const struct space *space; /* null until the first reset */
    enum precision precision;
    struct table bodies, manifolds;
    atomic_uint uses;
    double substep; /* the length of the latest, or 0 */

    /* The rest follows from the above, or changes no bit. */
    size_t kinds[3]; /* of a round point, of any other, and of several */
    size_t colour_size[COLOURS + 1], coloured, faces;
    double kicked_for; /* the step that the kicks are for */
    bool only_checks;  /* see solver_rehearse */
    atomic_flag error_lock;
    struct layout layout;
};

#define BODY_ARRAY(self, type, array) ((type *)(self)->bodies.arrays[BODY_ARRAY_##array])
#define MANIFOLD_ARRAY(self, type, array) ((type *)(self)->manifolds.arrays[MANIFOLD_ARRAY_##array])

/* Compiles a statement for each space and precision, with `dimensions` and `known` as constants. */
#define IN_DIMENSIONS(self, ...)                                                                   \
    do {                                                                                           \
        if ((self)->space == &space_2d) {                                                          \
            const size_t dimensions = 2;                                                           \
            IN_PRECISION((self)->precision, __VA_ARGS__);                                          \
        } else {                                                                                   \
            const size_t dimensions = 3;                                                           \
            IN_PRECISION((self)->precision, __VA_ARGS__);                                          \
        }                                                                                          \
    } while (0)

static inline size_t most_points(const struct space *space)
{
    return space->dimensions == 2 ? 2 : CAROM_MAX_POINTS;
}

static inline real *row_in(const struct table *table, size_t array, size_t row)
{
    return (void *)((char *)table->arrays[array] + row * table->row_bytes[array]);
}

static inline bool has_colour(const struct persistent *self, size_t row)
{
    return MANIFOLD_ARRAY(self, uint32_t, A)[row] != 0;
}

static inline size_t kind_of_manifold(const struct persistent *self,
                                      const struct manifold_head *head)
{
    return self->kinds[head->count > 1 ? 2 : !head->is_round];
}

/* A warm start is a force times the sub-step's length. */
static inline double warm_scale(const struct persistent *self, double substep)
{
    return self->substep > 0 ? substep / self->substep : 1;
}

/* Threads would fight over a line that they kept writing. */
static inline void note_use(struct persistent *self, unsigned uses)
{
    if (uses & ~atomic_load_explicit(&self->uses, memory_order_relaxed))
        atomic_fetch_or_explicit(&self->uses, uses, memory_order_relaxed);
}

/* One that has no memory yet. Before use, reserve each table's first row. */
struct persistent persistent_of(const struct space *space, enum precision precision);
void persistent_release(struct persistent *self);

#endif
