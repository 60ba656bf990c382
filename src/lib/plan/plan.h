/* From who touches whom to an order of work. Integers only.
 *
 * The steps: plan_begin, fill in the rows, perhaps plan_join_rows, an ordering's colouring,
 * plan_count_kinds, plan_number, and an arrangement (plan_arrange_by_colour or
 * plan_arrange_by_tile). They run on a dispatcher's leader. A step that returns false ran out of
 * memory, and the pool says for what. The plan owns all its arrays.
 *
 * Every arrangement keeps the sequence in which each body meets its contacts, and so keeps the
 * bits. */
#ifndef CAROM_LIB_PLAN_PLAN_H
#define CAROM_LIB_PLAN_PLAN_H

#include "kernels/traits.h"
#include "lib/machine/memory.h"
#include "lib/ranks/halo.h"
#include "lib/threads/dispatch.h"
#include "ordering.h"

#include <stdint.h>

enum {
    /* A contact's mark is its colour or OVERFLOW_COLOUR, plus these flags. */
    MARK_A_FIXED = 0x40,
    MARK_B_FIXED = 0x80,
    MARK_COLOUR = 0x3f,
    /* Bodies' numbers are multiples of this, which saves kernels a shift for each. */
    NUMBER_SCALE = 4,
    /* `number` and `slot` repeat their last entry this often, so that whole vectors can be read. */
    PLAN_TAIL = 96,
    SPAN_CONTACTS = 256,
};

/* Contacts of one kind that share no body. Slots from `padding` to `end` hold none. */
struct batch {
    uint32_t begin, padding, end;
    uint8_t kind;
    bool needs_no_barrier; /* since the latest, no other part has had its bodies */
    uint16_t owner;        /* 1 more than the part that should run it all, or 0 */
};

/* A stretch of the overflow. Its contacts may share bodies if it is serial. */
struct overflow_batch {
    struct batch batch;
    bool is_serial;
    uint32_t level; /* of its first contact; no message of the halo falls within it */
};

/* From `begin` to before `end`. */
struct span {
    uint32_t begin, end;
};

static inline uint32_t nearest_in(uint32_t value, struct span span)
{
    return value < span.begin ? span.begin : value > span.end ? span.end : value;
}

static inline struct span span_within(struct span span, struct span within)
{
    return (struct span){nearest_in(span.begin, within), nearest_in(span.end, within)};
}

struct ends {
    uint32_t a, b;
};

/* Each contact with a fixed body has its own copy of that body, and each batch's padding has a
 * copy of the void. So kernels may write to every lane, and no two threads share a wall. */
struct wall_copy {
    uint32_t source; /* a body's number */
};

/* In each pass, tiles that share a body run in the order of their turns. */
struct tile {
    uint32_t part, turn; /* a seam's turn is SEAM_TURN */
    struct span batches, wall_copies;
    struct span bodies;     /* that it may touch */
    struct span own_bodies; /* that no tile touches before it, and that no other tile owns */
    struct span neighbours; /* the tiles whose bodies may overlap its own */
    struct span rows; /* if tiles follow rows: with earlier tiles' rows, these hold its contacts */
};

enum { SEAM_TURN = UINT16_MAX };

/* The middle of a set, which neither the overflow nor the halo touches. */
struct interior {
    struct span bodies, rows; /* the rows count only if tiles follow them */
    struct span tiles;        /* that touch no other bodies */
    bool is_large;            /* enough for tiles to overlap their passes */
};

/* Each kind has a run of the slots. A manifold's later points lie that many slots apart, in room
 * that only its own kind has. */
struct kind_slots {
    uint32_t first, count;
    /* Unless it is the main kind: its rows, their slots from `first`, and how many of them come
     * before each ROW_GROUP. */
    uint32_t *rows, *slots, *rows_before;
};

/* Threads take whole groups of rows, so a spare slot for each group is never shared. */
enum { ROW_GROUP = SPAN_CONTACTS };

/* Rows of one kind may join into contacts of another, up to `points` at a time. */
struct joining {
    size_t row_kind, contact_kind, points;
};

/* Two rows whose given colours are the same, on one moving body. */
struct clash {
    bool exists;
    size_t row, earlier_row, body;
};

struct plan {
    struct dispatcher *dispatcher; /* while it is being made */
    size_t lanes;                  /* each batch is padded to a multiple of them */

    /* The caller's contacts, a row each. */
    size_t rows;
    uint32_t *row_a, *row_b;
    uint32_t *row_slot;     /* once they are arranged */
    uint8_t *given_kind;    /* null if only the main kind suits them */
    uint64_t *given_colour; /* null unless the ordering takes them */
    struct clash clash;

    /* Null unless the ordering has keys. Without ids, the bodies' rows serve. */
    uint64_t *ids;
    void *sorting_room; /* once coloured: for the overflow, but not for a boundary */
    uint32_t *hashes;   /* of each body, and of the world */
    /* Rows between the same two bodies tie. If there are any, `listed` has all the rows, with ties
     * together and sorted, and `ties` says whether each entry ties with the one before. */
    uint32_t *listed;
    uint8_t *ties;

    /* The graph, in the order of `listed`, or else the caller's. Its contacts are the rows, unless
     * some of those have been joined into manifolds. */
    size_t bodies, contacts;
    uint32_t *a, *b;
    uint8_t *fixed; /* not 0 for a body that never changes; the world has an entry too */

    /* Manifolds. */
    struct joining joining;
    uint8_t *joined;  /* if rows may join: each one's point, from 0, in that same order */
    size_t manifolds; /* of more than one row */
    uint32_t *vacant_slots;
    size_t vacancies;     /* points that no row fills */
    bool has_split_pairs; /* some rows might be joined if their normals were the same */
    bool has_strays;      /* some rows that tie are not neighbours in the caller's table */

    /* Kinds. The main one has the most rows, and the first slots. */
    unsigned kinds; /* a mask of those that have contacts */
    size_t main_kind;
    uint8_t *row_kind, *contact_kind; /* null unless there are several */
    struct kind_slots kind_slots[MOST_KINDS];
    /* The main kind's loops take every row, at these slots. Rows of other kinds go to spare ones,
     * which follow all its points. */
    uint32_t *main_slot;
    size_t spare_slots;

    /* Colouring. */
    uint8_t *mark;
    uint32_t *colours_of; /* a bit for each colour on a body; all ones if it is fixed */
    size_t colour_size[COLOURS + 1];
    size_t colours;
    uint32_t wall_colours; /* a bit for each colour that has a contact with a fixed body */
    size_t fixed_ends;     /* how often contacts name a fixed body */

    /* Null unless other ranks move some of these bodies too. Keys then leave some contacts without
     * a colour, and list them in order in `slot`. */
    const struct neighbours *exchanged;
    size_t uncoloured;

    /* On ranks, the overflow also takes the boundary: each contact on a body that is exchanged, and
     * all that a body meets before such a one. They are marked and counted as overflow, and come
     * listed by level, with their levels. Both are null for a lone process. */
    const uint32_t *boundary, *boundary_levels;
    const struct halo *halo;

    /* Numbering. Numbers are the bodies, then the void, then the wall copies, times NUMBER_SCALE.
     */
    uint32_t *number;
    bool renumbered;
    /* These two are set only if the locality was asked for. */
    size_t bandwidth; /* no coloured contact joins bodies further apart than this */
    struct span
        *spans; /* the moving bodies of each SPAN_CONTACTS contacts, as the caller numbers them */

    /* Tiles, if the arrangement has them. A part is a run of tiles for one thread, and a seam lies
     * between two parts. Odd parts take their turns backwards, so neighbours reach a seam together.
     */
    size_t tiles, parts;
    struct tile *tile;
    struct span *part; /* its tiles, without the seams */
    size_t reach;      /* no tile's neighbours are further away than this */
    bool tiles_follow_rows;
    struct interior interior;

    /* The layout. The overflow has the first slots of its kind. Between batches, some slots may
     * have no use. */
    uint32_t *slot; /* of each contact */
    struct batch *batches;
    struct overflow_batch *overflow;
    size_t batch_count, overflow_batches, overflow_slots, slots;
    /* The overflow in the order of a pass. Serial contacts of several kinds take turns, so a run of
     * them is a piece of a batch. */
    struct overflow_batch *overflow_runs;
    size_t overflow_run_count;
    struct ends *ends; /* of each slot */
    struct wall_copy *wall_copies;
    size_t wall_copy_count;
    struct span overflow_copies; /* those that are the overflow's alone, if there are tiles */

    struct pool pool;
};

/* All rows are of that kind, unless they are then given their own. */
bool plan_begin(struct plan *plan, struct dispatcher *dispatcher, size_t lanes, size_t bodies,
                size_t rows, size_t kind);
bool plan_reserve_given_kinds(struct plan *plan);
bool plan_reserve_given_colours(struct plan *plan);
bool plan_reserve_ids(struct plan *plan);

/* Under keys: lists the rows that tie, if any do. It finds strays only if `has_strays` is set. */
bool plan_list_ties(struct plan *plan);

/* To join rows as `joining` says, set `joined` where one could join the last, between these. */
bool plan_reserve_joined(struct plan *plan);
bool plan_join_rows(struct plan *plan);

bool plan_count_kinds(struct plan *plan);

/* Whether and how to renumber the bodies, so that neighbours lie close. Zeros ignore that. */
struct locality {
    bool is_measured;
    size_t widest_band;      /* that keeps the caller's numbers */
    bool starts_at_boundary; /* new numbers rise from the bodies that are exchanged, */
    bool moves_boundary;     /* and it is reason enough for them that those lie in the middle */
};

bool plan_number(struct plan *plan, struct locality locality);

/* One batch for each colour. */
bool plan_arrange_by_colour(struct plan *plan);

/* Up to two runs of tiles for each thread, with about `tile_contacts` in a tile. It needs the
 * locality. */
bool plan_arrange_by_tile(struct plan *plan, size_t threads, size_t tile_contacts);

/* A rank may have no contact on the bodies that it shares, and must still receive them. */
static inline bool plan_has_overflow(const struct plan *plan)
{
    return plan->overflow_batches > 0 || (plan->halo && plan->halo->in.count > 0);
}

/* Once the overflow is laid out, in the ordering's order. */
const uint32_t *plan_overflow_contacts(const struct plan *plan);

/* In `a` and `b`. It lies past the numbers' tail, and its own number is the void's. */
static inline uint32_t plan_world(const struct plan *plan)
{
    return (uint32_t)plan->bodies + PLAN_TAIL;
}

static inline bool plan_contacts_are_rows(const struct plan *plan)
{
    return plan->manifolds == 0 && !plan->listed;
}

static inline size_t plan_listed_row(const struct plan *plan, size_t place)
{
    return plan->listed ? plan->listed[place] : place;
}

static inline unsigned plan_other_kinds(const struct plan *plan)
{
    return plan->kinds & ~(1u << plan->main_kind);
}

static inline size_t plan_kind_of_row(const struct plan *plan, size_t row)
{
    return plan->row_kind ? plan->row_kind[row] : plan->main_kind;
}

/* Whether only its normal kept a row, other than the first, from joining the one before. */
bool plan_splits_pair(const struct plan *plan, size_t row);

static inline size_t plan_void(const struct plan *plan)
{
    return plan->bodies;
}

static inline size_t plan_first_wall_copy(const struct plan *plan)
{
    return plan->bodies + 1;
}

#endif
