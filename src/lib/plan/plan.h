/* From who touches whom to an order of work. Integers only.
 *
 * The steps: plan_begin, fill in the rows, perhaps plan_join_rows, an ordering's colouring,
 * plan_number, an arrangement (plan_arrange_by_colour or plan_arrange_by_tile), plan_lay_out,
 * plan_place. A step that returns false ran out of memory, and the pool says for what. The plan
 * owns all its arrays.
 *
 * Every arrangement keeps the sequence in which each body meets its contacts, and so keeps the
 * bits. */
#ifndef CAROM_LIB_PLAN_PLAN_H
#define CAROM_LIB_PLAN_PLAN_H

#include "lib/machine/memory.h"

#include <stdint.h>

enum {
    COLOURS = 32,
    /* A contact's mark is its colour or OVERFLOW_COLOUR, plus these flags. */
    OVERFLOW_COLOUR = COLOURS,
    MARK_A_FIXED = 0x40,
    MARK_B_FIXED = 0x80,
    MARK_COLOUR = 0x3f,
    /* Bodies' numbers are multiples of this, which saves kernels a shift for each. */
    NUMBER_SCALE = 4,
    /* `number` and `slot` repeat their last entry this often, so that whole vectors can be read. */
    PLAN_TAIL = 96,
};

/* Contacts that share no body, or the overflow. Slots from `padding` to `end` hold none. */
struct batch {
    uint32_t begin, padding, end;
};

struct ends {
    uint32_t a, b;
};

/* Each contact with a fixed body has its own copy of that body, and each batch's padding has a
 * copy of the void. So kernels may write to every lane, and no two threads share a wall. */
struct wall_copy {
    uint32_t source; /* a body's number */
};

struct tile {
    uint32_t first_batch, end_batch;
    uint32_t first_wall_copy, end_wall_copy;
    uint32_t lowest, highest; /* the strips whose bodies it may touch */
};

struct plan {
    /* The caller's contacts, a row each. */
    size_t rows;
    uint32_t *row_a, *row_b;
    uint32_t *row_slot; /* after plan_place */

    /* The graph, in the caller's order. Its contacts are the rows, unless the ordering has joined
     * some of those in twos: then each contact is a manifold, with a second slot `slots` further
     * on. */
    size_t bodies, contacts;
    uint32_t *a, *b;
    uint8_t *fixed;         /* not 0 for a body that never changes; the world has an entry too */
    uint8_t *joined;        /* 1 for a row that is the second point of the one before */
    uint32_t *vacant_slots; /* the second slots of the manifolds that have one point */

    /* Colouring. */
    uint8_t *mark;
    uint32_t *colours_of; /* a bit for each colour on a body; all ones if it is fixed */
    size_t colour_size[COLOURS + 1];
    size_t colours;
    size_t fixed_ends; /* how often contacts name a fixed body */

    /* Numbering. Numbers are the bodies, then the void, then the wall copies, times NUMBER_SCALE.
     */
    uint32_t *number;
    bool renumbered;
    size_t bandwidth; /* no coloured contact joins bodies further apart than this */

    /* The arrangement. Until plan_place, `slot` holds each contact's bucket. Bucket 0 is the
     * overflow. */
    uint32_t *slot;
    uint32_t *bucket_size;
    size_t buckets, buckets_per_batch;

    /* Tiles, if the arrangement has them. Tile k owns the bodies of strip k, and a run of batches.
     */
    size_t tiles, parts, strip_bodies;
    struct tile *tile;
    size_t reach; /* no tile touches a body more strips away than this */

    /* The layout. */
    struct batch overflow, *batches;
    size_t batch_count, slots;
    struct ends *ends; /* of each slot */
    struct wall_copy *wall_copies;
    size_t wall_copy_count, most_wall_copies;

    struct pool pool;
};

bool plan_begin(struct plan *plan, size_t bodies, size_t rows);

/* To join rows into manifolds, set `joined` where a row could join the one before, between these.
 */
bool plan_reserve_joined(struct plan *plan);
bool plan_join_rows(struct plan *plan);

/* Whether bodies in contact lie close in the numbering, as in a packing listed by rows. */
bool plan_is_banded(const struct plan *plan);

/* Renumbers the bodies so that neighbours lie close, if `may_renumber` and they do not already. */
bool plan_number(struct plan *plan, bool may_renumber);

/* One batch for each colour. */
bool plan_arrange_by_colour(struct plan *plan);

/* `parts` runs of tiles, one for each thread, with about `tile_contacts` in a tile. */
bool plan_arrange_by_tile(struct plan *plan, size_t parts, size_t tile_contacts);

/* A tile's turn within its part. Odd parts run backwards, so neighbours reach a seam together.
 * Tiles that share a body must run in order of turn, then of part. */
static inline size_t plan_tile_turn(const struct plan *plan, size_t tile)
{
    size_t per_part = plan->tiles / plan->parts, part = tile / per_part, offset = tile % per_part;
    return part % 2 ? per_part - 1 - offset : offset;
}

static inline size_t plan_tile_at(const struct plan *plan, size_t part, size_t turn)
{
    size_t per_part = plan->tiles / plan->parts;
    return part * per_part + (part % 2 ? per_part - 1 - turn : turn);
}

/* Pads each batch to a multiple of `lanes`. This allocates `ends`, but does not touch it. */
bool plan_lay_out(struct plan *plan, size_t lanes);
void plan_place(struct plan *plan);

/* In `a` and `b`. It lies past the numbers' tail, and its own number is the void's. */
static inline uint32_t plan_world(const struct plan *plan)
{
    return (uint32_t)plan->bodies + PLAN_TAIL;
}

/* The manifolds of two points. */
static inline size_t plan_manifolds(const struct plan *plan)
{
    return plan->rows - plan->contacts;
}

static inline size_t plan_void(const struct plan *plan)
{
    return plan->bodies;
}

static inline size_t plan_first_wall_copy(const struct plan *plan)
{
    return plan->bodies + 1;
}

#endif
