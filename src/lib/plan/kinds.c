/* Orderings and arrangements know nothing of kinds. A batch's contacts share no body, so any split
 * of it keeps the bits. */
#include "kinds.h"

#include "kernels/interface.h"
#include "place.h"

#include <string.h>

static const char purpose[] = "the kinds of contact";

bool plan_reserve_given_kinds(struct plan *plan)
{
    return (plan->given_kind = RESERVE(plan, BUFFER_GIVEN_KINDS, uint8_t, plan->rows, purpose));
}

static uint32_t count_of(const uint8_t *kinds, size_t count, size_t kind)
{
    uint32_t found = 0;
    for (size_t k = 0; k < count; k++)
        found += kinds[k] == (uint8_t)kind;
    return found;
}

static bool list_joined_kinds(struct plan *plan, size_t usual_kind, bool takes_lone_rows)
{
    const struct joining joining = plan->joining;
    uint8_t *row_kind = RESERVE(plan, BUFFER_KINDS, uint8_t, plan->rows + plan->contacts, purpose);
    if (!row_kind)
        return false;
    uint8_t *contact_kind = row_kind + plan->rows;
    const uint8_t *given = plan->given_kind, *joined = plan->joined;
    const uint32_t *listed = plan->listed;
    const uint8_t from = (uint8_t)joining.row_kind, to = (uint8_t)joining.contact_kind,
                  always = takes_lone_rows;
    for (size_t place = 0, contacts = 0, rows = plan->rows; place < rows; place++) {
        const size_t row = listed ? listed[place] : place;
        const uint8_t own = given ? given[row] : (uint8_t)usual_kind,
                      is_joined = always | joined[place] | joined[place + 1];
        contacts += !joined[place];
        contact_kind[contacts - 1] = row_kind[row] = ((own == from) & (is_joined != 0)) ? to : own;
    }
    plan->row_kind = row_kind;
    plan->contact_kind = contact_kind;
    return true;
}

bool plan_count_kinds(struct plan *plan)
{
    const size_t usual_kind = plan->main_kind;
    size_t rows[MOST_KINDS] = {0}, left = plan->rows;
    for (size_t kind = usual_kind; left > 0; left -= rows[kind++])
        rows[kind] = plan->given_kind ? count_of(plan->given_kind, plan->rows, kind) : left;

    bool takes_lone_rows = false;
    if (plan->manifolds > 0) {
        size_t *joinable = &rows[plan->joining.row_kind];
        const size_t lone = *joinable - (plan->rows - plan->contacts + plan->manifolds);
        /* A few vacant points cost less than batches of another kind would. Only a manifold of two
         * gives a lone point the bits of its own kind. */
        takes_lone_rows = plan->joining.points == 2 && 3 * lone <= 2 * plan->manifolds;
        rows[plan->joining.contact_kind] = takes_lone_rows ? *joinable : *joinable - lone;
        *joinable = takes_lone_rows ? 0 : lone;
    }
    plan->kinds = 0;
    for (size_t kind = 0; kind < MOST_KINDS; kind++) {
        plan->kinds |= (unsigned)(rows[kind] > 0) << kind;
        plan->main_kind = rows[kind] > rows[plan->main_kind] ? kind : plan->main_kind;
    }
    plan->kinds |= 1u << plan->main_kind;
    const bool is_mixed = plan->kinds != 1u << plan->main_kind;
    plan->row_kind = plan->contact_kind = is_mixed ? plan->given_kind : NULL;
    return !is_mixed || plan_contacts_are_rows(plan) ||
           list_joined_kinds(plan, usual_kind, takes_lone_rows);
}

/* What becomes of one batch. */
struct split {
    uint32_t first_piece;
    uint32_t nothing; /* the body of its padding */
};

struct splitting {
    struct plan *plan;
    uint8_t *kind_at;   /* by the old slots, */
    uint32_t *moved_to; /* as is this */
    struct ends *ends;
    struct split *splits; /* of the batches, then of the overflow's, and one to end them */
    struct batch *pieces;
    uint32_t piece_count;
};

static struct batch old_batch(const struct plan *plan, size_t index)
{
    return index < plan->batch_count ? plan->batches[index]
                                     : plan->overflow[index - plan->batch_count].batch;
}

/* The pieces' slots count from their own kind's first, which is not known yet. */
static void cut_batch(struct splitting *all, size_t index)
{
    struct plan *plan = all->plan;
    const struct batch batch = old_batch(plan, index);
    uint32_t copies = (uint32_t)plan->wall_copy_count;
    all->splits[index] = (struct split){
        all->piece_count,
        batch.padding < batch.end
            ? plan->ends[batch.padding].a
            : add_wall_copy(plan, &copies, (uint32_t)plan_void(plan) * NUMBER_SCALE)};
    plan->wall_copy_count = copies;
    EACH_KIND (kind, plan->kinds) {
        uint32_t *next = &plan->kind_slots[kind].count;
        const uint32_t count =
            count_of(all->kind_at + batch.begin, batch.padding - batch.begin, kind);
        const struct batch piece = {*next, *next + count,
                                    (uint32_t)whole_blocks(plan, *next + count),
                                    .kind = (uint8_t)kind};
        if (count > 0)
            all->pieces[all->piece_count++] = piece;
        *next = piece.end;
    }
}

static bool move_batches(struct range batches, void *context)
{
    const struct splitting all = *(struct splitting *)context;
    const struct ends *old_ends = all.plan->ends;
    for (size_t index = batches.begin; index < batches.end; index++) {
        const struct split *split = &all.splits[index];
        uint32_t next[MOST_KINDS] = {0};
        for (struct batch *piece = all.pieces + split->first_piece;
             piece < all.pieces + split[1].first_piece; piece++) {
            const uint32_t first = all.plan->kind_slots[piece->kind].first;
            *piece = (struct batch){first + piece->begin, first + piece->padding,
                                    first + piece->end, .kind = piece->kind};
            next[piece->kind] = piece->begin;
            for (size_t slot = piece->padding; slot < piece->end; slot++)
                all.ends[slot] = (struct ends){split->nothing, split->nothing};
        }
        const struct batch batch = old_batch(all.plan, index);
        for (size_t slot = batch.begin; slot < batch.padding; slot++)
            all.ends[all.moved_to[slot] = next[all.kind_at[slot]]++] = old_ends[slot];
    }
    return true;
}

static void mark_slots(const struct splitting *all)
{
    const uint32_t *slot = all->plan->slot;
    const uint8_t *kind = all->plan->contact_kind;
    uint8_t *kind_at = all->kind_at;
    for (size_t k = 0, contacts = all->plan->contacts; k < contacts; k++)
        kind_at[slot[k]] = kind[k];
}

static bool follow_moves(struct range contacts, void *context)
{
    const struct splitting *all = context;
    uint32_t *slot = all->plan->slot;
    for (size_t k = contacts.begin; k < contacts.end; k++)
        slot[k] = all->moved_to[slot[k]];
    return true;
}

static void list_serial_runs(const struct splitting *all, struct overflow_batch whole)
{
    const struct batch batch = whole.batch;
    struct plan *plan = all->plan;
    for (uint32_t slot = batch.begin, end; slot < batch.padding; slot = end) {
        for (end = slot + 1; end < batch.padding && all->kind_at[end] == all->kind_at[slot];)
            end++;
        const uint32_t first = all->moved_to[slot], last = first + (end - slot);
        plan->overflow_runs[plan->overflow_run_count++] = (struct overflow_batch){
            {first, last, last, .kind = all->kind_at[slot]}, true, whole.level};
    }
}

static bool split_overflow(const struct splitting *all)
{
    struct plan *plan = all->plan;
    const struct split *splits = all->splits + plan->batch_count;
    const size_t count = all->piece_count - splits->first_piece;
    struct overflow_batch *batches = RESERVE(plan, BUFFER_SPLIT_OVERFLOW, struct overflow_batch,
                                             count + plan->colour_size[OVERFLOW_COLOUR], purpose);
    if (!batches)
        return false;
    plan->overflow_runs = batches + count;
    plan->overflow_run_count = 0;
    for (size_t k = 0; k < plan->overflow_batches; k++) {
        const bool is_serial = plan->overflow[k].is_serial;
        for (size_t piece = splits[k].first_piece; piece < splits[k + 1].first_piece; piece++) {
            const struct overflow_batch each = {all->pieces[piece], is_serial,
                                                plan->overflow[k].level};
            batches[piece - splits->first_piece] = each;
            if (!is_serial)
                plan->overflow_runs[plan->overflow_run_count++] = each;
        }
        if (is_serial)
            list_serial_runs(all, plan->overflow[k]);
    }
    plan->overflow = batches;
    plan->overflow_batches = count;
    return true;
}

static bool reserve_splitting(struct splitting *all, size_t batches)
{
    struct plan *plan = all->plan;
    const size_t most_pieces = batches * (size_t)__builtin_popcount(plan->kinds);
    all->moved_to =
        RESERVE(plan, BUFFER_CONTACT_SCRATCH, uint32_t, plan->slots + plan->slots / 4 + 1, purpose);
    all->kind_at = all->moved_to ? (uint8_t *)(all->moved_to + plan->slots) : NULL;
    all->ends = RESERVE(plan, BUFFER_SPLIT_ENDS, struct ends,
                        plan->contacts + most_pieces * plan->lanes + PREFETCH_SLOTS, purpose);
    all->splits = RESERVE(plan, BUFFER_BUCKETS, struct split, batches + 1, purpose);
    all->pieces = RESERVE(plan, BUFFER_SPLIT_BATCHES, struct batch, most_pieces, purpose);
    return all->moved_to && all->ends && all->splits && all->pieces;
}

bool plan_split_batches(struct plan *plan)
{
    memset(plan->kind_slots, 0, sizeof plan->kind_slots);
    plan->overflow_copies.end = (uint32_t)plan->wall_copy_count; /* a split adds some for tiles */
    plan->overflow_runs = plan->overflow;
    plan->overflow_run_count = plan->overflow_batches;
    if (!plan->contact_kind) {
        plan->kind_slots[plan->main_kind].count = (uint32_t)plan->slots;
        return true;
    }
    const size_t batches = plan->batch_count + plan->overflow_batches;
    struct splitting all = {.plan = plan};
    if (!reserve_splitting(&all, batches))
        return false;
    mark_slots(&all);
    for (size_t index = 0; index < batches; index++)
        cut_batch(&all, index);
    all.splits[batches].first_piece = all.piece_count;
    plan->slots = plan->kind_slots[plan->main_kind].count;
    EACH_KIND (kind, plan_other_kinds(plan)) {
        plan->kind_slots[kind].first = (uint32_t)plan->slots;
        plan->slots += plan->kind_slots[kind].count;
    }
    dispatch_range(plan->dispatcher, batches, batches * PIECE_CONTACTS / plan->contacts + 1,
                   move_batches, &all);
    dispatch_range(plan->dispatcher, plan->contacts, PIECE_CONTACTS, follow_moves, &all);
    if (!split_overflow(&all))
        return false;
    for (size_t k = 0; k < plan->tiles; k++) {
        struct span *own = &plan->tile[k].batches;
        *own = (struct span){all.splits[own->begin].first_piece, all.splits[own->end].first_piece};
    }
    plan->batch_count = all.splits[plan->batch_count].first_piece;
    plan->batches = all.pieces;
    plan->ends = all.ends;
    return true;
}

static size_t row_groups(const struct plan *plan)
{
    return plan->rows / ROW_GROUP + 1;
}

/* Returns the end of the room that it took. */
static uint32_t *list_rows_of(struct plan *plan, size_t kind, size_t first_spare, uint32_t *room)
{
    const uint8_t *kinds = plan->row_kind;
    struct kind_slots *own = &plan->kind_slots[kind];
    uint32_t *before = own->rows_before = room, *rows = own->rows = room + row_groups(plan) + 1,
             count = 0;
    for (size_t begin = 0; begin < plan->rows; begin += ROW_GROUP) {
        const size_t end = begin + ROW_GROUP < plan->rows ? begin + ROW_GROUP : plan->rows;
        *before++ = count;
#pragma GCC unroll 4
        for (size_t row = begin; row < end; row++) {
            rows[count] = (uint32_t)row;
            count += kinds[row] == kind;
        }
    }
    *before = count;
    own->slots = rows + count;
    for (size_t k = 0; k < count; k++) {
        own->slots[k] = plan->row_slot[rows[k]] - own->first;
        plan->main_slot[rows[k]] = (uint32_t)(first_spare + rows[k] / ROW_GROUP);
    }
    return own->slots + count;
}

bool plan_list_rows_by_kind(struct plan *plan)
{
    plan->main_slot = plan->row_slot;
    plan->spare_slots = plan->row_kind ? whole_blocks(plan, row_groups(plan)) : 0;
    if (!plan->row_kind)
        return true;
    const size_t points = plan->manifolds > 0 && plan->main_kind == plan->joining.contact_kind
                              ? plan->joining.points
                              : 1;
    plan->main_slot =
        RESERVE(plan, BUFFER_ROWS_BY_KIND, uint32_t,
                3 * plan->rows + PLAN_TAIL + MOST_KINDS * (row_groups(plan) + 1), purpose);
    if (!plan->main_slot)
        return false;
    memcpy(plan->main_slot, plan->row_slot, plan->rows * sizeof *plan->main_slot);
    uint32_t *room = plan->main_slot + plan->rows + PLAN_TAIL;
    EACH_KIND (kind, plan_other_kinds(plan))
        room = list_rows_of(plan, kind, points * plan->kind_slots[plan->main_kind].count, room);
    repeat_last(plan->main_slot, plan->rows);
    return true;
}
