#include "layout.h"

#include "lib/plan/place.h"

#include <string.h>

/* A part is whole groups of bodies, and so whole cache lines of them. */
enum { GROUP_BODIES = 16, LEAST_SPARE_SLOTS = 16, PIECE_MANIFOLDS = 2048 };
/* A smaller colour costs one thread less than a barrier would. */
enum { FEWEST_TO_SHARE = 32 };
enum {
    LAYOUT_BUCKETS,
    LAYOUT_PARTS,
    LAYOUT_RECORDS,
    LAYOUT_HOLES,
    LAYOUT_COPIES,
    LAYOUT_COUNTS,
    LAYOUT_RUNS
};

static const char purpose[] = "the manifolds' slots";

#define RESERVE_OWN(layout, buffer, type, count)                                                   \
    ((type *)pool_reserve(&(layout)->pool, buffer, (count) * sizeof(type), purpose))

static real *history_of(const struct persistent *self, size_t row)
{
    return row_in(&self->manifolds, MANIFOLD_ARRAY_HISTORIES, row);
}

void history_copy(const struct persistent *self, const struct state *state, size_t row,
                  real *history)
{
    if (MANIFOLD_ARRAY(self, uint8_t, PLACES)[row] != IN_ITS_SLOT) {
        memmove(history, history_of(self, row),
                self->manifolds.row_bytes[MANIFOLD_ARRAY_HISTORIES]);
        return;
    }
    const struct point at = slot_of_manifold(self, state, row);
    at.store->loops->take_history(&at.store->network, at.slot, false, history);
}

struct moving {
    struct persistent *self;
    const struct state *state;
    bool undoes;
};

static bool take_histories(struct range rows, void *context)
{
    const struct moving *moving = context;
    struct persistent *self = moving->self;
    uint8_t *places = MANIFOLD_ARRAY(self, uint8_t, PLACES);
    for (size_t row = rows.begin; row < rows.end; row++) {
        if (places[row] == IN_ITS_SLOT) {
            const struct point at = slot_of_manifold(self, moving->state, row);
            at.store->loops->take_history(&at.store->network, at.slot, moving->undoes,
                                          history_of(self, row));
        }
        places[row] = HAS_NO_SLOT;
    }
    return true;
}

static void put_history(struct persistent *self, const struct state *state, size_t row)
{
    const struct point at = slot_of_manifold(self, state, row);
    at.store->loops->put_history(&at.store->network, at.slot, history_of(self, row));
    MANIFOLD_ARRAY(self, uint8_t, PLACES)[row] = IN_ITS_SLOT;
}

/* Of the rows in the queue. */
static bool put_histories(struct range places, void *context)
{
    const struct moving *moving = context;
    for (size_t k = places.begin; k < places.end; k++)
        put_history(moving->self, moving->state, MANIFOLD_ARRAY(moving->self, uint32_t, QUEUE)[k]);
    return true;
}

void layout_leave(struct persistent *self, const struct state *state, bool undoes)
{
    if (self->layout.is_made)
        take_histories((struct range){0, self->manifolds.rows},
                       &(struct moving){self, state, undoes});
    self->layout.is_made = false;
}

/* The unit of `record_of`. */
static uint32_t record_step(const struct persistent *self)
{
    return (uint32_t)(record_reals(self->space->dimensions) / self->space->quads);
}

static unsigned mark_of(const struct persistent *self, size_t row)
{
    return MANIFOLD_ARRAY(self, uint8_t, MARKS)[row];
}

static struct ends numbers_of(const struct persistent *self, const struct plan *plan, size_t row)
{
    return (struct ends){plan->number[MANIFOLD_ARRAY(self, uint32_t, A)[row]],
                         plan->number[MANIFOLD_ARRAY(self, uint32_t, B)[row]]};
}

static size_t group_of(const struct persistent *self, const struct plan *plan, size_t row)
{
    const struct ends numbers = numbers_of(self, plan, row);
    const unsigned mark = mark_of(self, row);
    const size_t a = mark & MARK_A_FIXED ? numbers.b : numbers.a,
                 b = mark & MARK_B_FIXED ? a : numbers.b;
    return (a + b) / ((size_t)2 * NUMBER_SCALE * GROUP_BODIES);
}

/* A kind's buckets lie colour by colour, with the overflow's one last. */
static size_t buckets_per_kind(const struct layout *layout)
{
    return COLOURS * layout->parts + 1;
}

static struct bucket *bucket_at(const struct layout *layout, size_t kind, size_t colour,
                                size_t part)
{
    return &layout->buckets[kind * buckets_per_kind(layout) + colour * layout->parts + part];
}

static struct bucket *bucket_of(const struct persistent *self, const struct plan *plan, size_t row)
{
    const struct layout *layout = &self->layout;
    const size_t colour = mark_of(self, row) & MARK_COLOUR;
    return bucket_at(
        layout, MANIFOLD_ARRAY(self, uint8_t, KINDS)[row], colour,
        layout->parts > 1 && colour < COLOURS ? layout->part_of[group_of(self, plan, row)] : 0);
}

static uint32_t take_copy(struct layout *layout, struct plan *plan, uint32_t source)
{
    uint32_t copy = layout->free_copy_count > 0 ? layout->free_copies[--layout->free_copy_count]
                                                : (uint32_t)plan->wall_copy_count++;
    return add_wall_copy(plan, &copy, source);
}

static void free_copy(struct layout *layout, struct plan *plan, uint32_t number)
{
    const size_t copy = number / NUMBER_SCALE - plan_first_wall_copy(plan);
    plan->wall_copies[copy].source = (uint32_t)plan_void(plan) * NUMBER_SCALE;
    layout->free_copies[layout->free_copy_count++] = (uint32_t)copy;
}

static void make_padding(struct layout *layout, struct plan *plan, const struct bucket *bucket,
                         size_t slot)
{
    plan->ends[slot] = (struct ends){bucket->nothing, bucket->nothing};
    layout->record_of[slot] = 0;
}

static void enter_slot(struct persistent *self, size_t row, uint32_t slot)
{
    self->layout.record_of[slot] = (uint32_t)row * record_step(self);
    MANIFOLD_ARRAY(self, uint32_t, SLOTS)[row] = slot;
}

static bool tables_moved(const struct persistent *self)
{
    return self->manifolds.room != self->layout.manifold_room ||
           self->bodies.room != self->layout.body_room;
}

/* Whether slots can still be given and taken one at a time. */
static bool can_change(struct persistent *self)
{
    struct layout *layout = &self->layout;
    layout->is_outgrown |= !layout->buckets || tables_moved(self);
    return layout->is_made && !layout->is_outgrown;
}

static uint32_t take_slot(struct layout *layout, struct plan *plan, struct bucket *bucket)
{
    if (bucket->holes > 0) {
        layout->hole_count--;
        return layout->holes[bucket->begin + --bucket->holes];
    }
    const uint32_t slot = bucket->begin + bucket->count++;
    if (!bucket->nothing)
        bucket->nothing = take_copy(layout, plan, (uint32_t)plan_void(plan) * NUMBER_SCALE);
    for (size_t lane = 1; (slot & (plan->lanes - 1)) == 0 && lane < plan->lanes; lane++)
        make_padding(layout, plan, bucket, slot + lane);
    return slot;
}

static void append(struct persistent *self, struct state *state, struct bucket *bucket, size_t row)
{
    struct layout *layout = &self->layout;
    struct plan *plan = &state->plan;
    const uint32_t slot = take_slot(layout, plan, bucket);
    const struct ends numbers = numbers_of(self, plan, row);
    const unsigned mark = mark_of(self, row);
    plan->ends[slot].a = mark & MARK_A_FIXED ? take_copy(layout, plan, numbers.a) : numbers.a;
    plan->ends[slot].b = mark & MARK_B_FIXED ? take_copy(layout, plan, numbers.b) : numbers.b;
    enter_slot(self, row, slot);
}

void layout_add(struct persistent *self, struct state *state, size_t row)
{
    struct layout *layout = &self->layout;
    const struct plan *plan = &state->plan;
    const size_t most_copies = 3; /* of both walls, and for the padding */
    layout->is_outgrown |= self->bodies.rows > plan->bodies;
    if (!can_change(self))
        return;
    struct bucket *bucket = bucket_of(self, plan, row);
    layout->is_outgrown =
        bucket->count - bucket->holes == bucket->room ||
        plan->wall_copy_count + most_copies > layout->copy_room + layout->free_copy_count;
    if (layout->is_outgrown)
        return;
    append(self, state, bucket, row);
    put_history(self, state, row);
    layout->overflow_changed |= is_overflow(mark_of(self, row));
    layout->changes++;
}

static void free_copies_of(struct persistent *self, struct plan *plan, size_t row)
{
    const struct ends ends = plan->ends[MANIFOLD_ARRAY(self, uint32_t, SLOTS)[row]];
    if (mark_of(self, row) & MARK_B_FIXED)
        free_copy(&self->layout, plan, ends.b);
    if (mark_of(self, row) & MARK_A_FIXED)
        free_copy(&self->layout, plan, ends.a);
}

static void empty_bucket(struct layout *layout, struct bucket *bucket)
{
    layout->hole_count -= bucket->holes;
    bucket->count = bucket->holes = 0;
}

/* The hole waits for the bucket's next manifold. To move another into it would cost more. */
void layout_remove(struct persistent *self, struct state *state, size_t row)
{
    struct layout *layout = &self->layout;
    struct plan *plan = &state->plan;
    uint8_t *place = MANIFOLD_ARRAY(self, uint8_t, PLACES) + row;
    const bool had_slot = *place != HAS_NO_SLOT;
    *place = HAS_NO_SLOT;
    if (!had_slot || !can_change(self))
        return;
    struct bucket *bucket = bucket_of(self, plan, row);
    const uint32_t slot = MANIFOLD_ARRAY(self, uint32_t, SLOTS)[row];
    free_copies_of(self, plan, row);
    make_padding(layout, plan, bucket, slot);
    layout->holes[bucket->begin + bucket->holes++] = slot;
    layout->hole_count++;
    if (bucket->holes == bucket->count)
        empty_bucket(layout, bucket);
    layout->overflow_changed |= is_overflow(mark_of(self, row));
}

static size_t usual_spare_bodies(size_t rows)
{
    return rows / 32 + GROUP_BODIES;
}

/* Each step pays for the holes and for the bodies' spare rows, and threads pay for manifolds whose
 * bodies have left their part. A new layout is due once that has added up to its own cost. */
bool layout_is_due(struct persistent *self, const struct state *state)
{
    struct layout *layout = &self->layout;
    const size_t steps_for_a_layout = 4, least_cost = 4096, rows = self->bodies.rows;
    if (!layout->is_made || layout->is_outgrown || rows > state->plan.bodies || tables_moved(self))
        return true;
    const size_t usual = rows + usual_spare_bodies(rows);
    layout->waste += layout->hole_count + (layout->parts > 1 ? layout->changes / 4 : 0) +
                     (state->plan.bodies > usual ? (state->plan.bodies - usual) / 4 : 0);
    return layout->waste > steps_for_a_layout * self->coloured + least_cost ||
           (layout->parts > 1 && self->coloured < layout->manifolds / 2);
}

void layout_begin(struct persistent *self, struct state *state, struct dispatcher *dispatcher)
{
    struct plan *plan = &state->plan;
    const size_t rows = self->bodies.rows;
    const bool grows = self->layout.is_made && rows > plan->bodies;
    const size_t wanted = rows + usual_spare_bodies(rows) + (grows ? rows / 2 : 0);
    if (self->layout.is_made)
        dispatch_range(dispatcher, self->manifolds.rows, PIECE_MANIFOLDS, take_histories,
                       &(struct moving){self, state, false});
    *plan = (struct plan){.dispatcher = dispatcher,
                          .lanes = state->variant.kernel->lanes,
                          .bodies = wanted < self->bodies.room ? wanted : self->bodies.room,
                          .contacts = self->manifolds.rows,
                          .a = MANIFOLD_ARRAY(self, uint32_t, A),
                          .b = MANIFOLD_ARRAY(self, uint32_t, B),
                          .slot = MANIFOLD_ARRAY(self, uint32_t, SLOTS),
                          .mark = MANIFOLD_ARRAY(self, uint8_t, MARKS),
                          .fixed = BODY_ARRAY(self, uint8_t, FIXED),
                          .colours_of = BODY_ARRAY(self, uint32_t, COLOURS),
                          .pool = plan->pool};
    pool_begin(&plan->pool);
    _Static_assert((int)SPARE_ROWS > (int)PLAN_TAIL, "the arrays reach as far as the plan reads");
    for (size_t row = 0; row <= plan_world(plan); row = row ? row + 1 : self->bodies.rows) {
        plan->fixed[row] = ROW_FIXED;
        plan->colours_of[row] = UINT32_MAX;
    }
    for (size_t row = 0; row < plan->contacts; row++) {
        const unsigned mark = plan->mark[row];
        plan->colour_size[mark & MARK_COLOUR]++;
        plan->fixed_ends += (size_t)__builtin_popcount(mark & (MARK_A_FIXED | MARK_B_FIXED));
        plan->wall_colours |=
            mark >= MARK_A_FIXED && !is_overflow(mark) ? 1u << (mark & MARK_COLOUR) : 0;
        plan->kinds |= has_colour(self, row) ? 1u << MANIFOLD_ARRAY(self, uint8_t, KINDS)[row] : 0;
    }
    for (size_t colour = 0; colour < COLOURS; colour++)
        plan->colours += plan->colour_size[colour] > 0;
    plan->kinds = plan->kinds ? plan->kinds : 1u << self->kinds[0];
    plan->main_kind = first_kind(plan->kinds);
    self->layout = (struct layout){.manifolds = self->coloured,
                                   .manifold_room = self->manifolds.room,
                                   .body_room = self->bodies.room,
                                   .parts = (size_t)state->variant.threads,
                                   .overflow_changed = true,
                                   .pool = self->layout.pool};
}

/* The planner takes every row for a contact, so one with no colour becomes padding of a sort. */
static const struct pool *arrange_by_planner(struct persistent *self, struct state *state)
{
    struct plan *plan = &state->plan;
    uint8_t *kinds = MANIFOLD_ARRAY(self, uint8_t, KINDS);
    for (size_t row = 0; row < plan->contacts; row++)
        kinds[row] = has_colour(self, row) ? kinds[row] : (uint8_t)plan->main_kind;
    plan->contact_kind = are_several(plan->kinds) ? kinds : NULL;
    if (!state->variant.schedule->arrange(plan, self->layout.parts, (size_t)state->variant.tile))
        return &plan->pool;
    plan->tiles_follow_rows = false;
    return NULL;
}

/* Sorts the rows into the queue by their bodies' numbers, and gives each part an even share. */
static bool sort_rows(struct persistent *self, const struct plan *plan)
{
    struct layout *layout = &self->layout;
    const size_t groups = plan->bodies / GROUP_BODIES + 1;
    uint32_t *next = RESERVE_OWN(layout, LAYOUT_COUNTS, uint32_t, groups);
    layout->part_of = RESERVE_OWN(layout, LAYOUT_PARTS, uint16_t, groups);
    if (!next || !layout->part_of)
        return false;
    memset(next, 0, groups * sizeof *next);
    for (size_t row = 0; row < plan->contacts; row++)
        next[group_of(self, plan, row)] += has_colour(self, row);
    for (size_t group = 0, before = 0; group < groups; group++) {
        const size_t size = next[group];
        next[group] = (uint32_t)before;
        layout->part_of[group] = (uint16_t)(before * layout->parts / (self->coloured + 1));
        before += size;
    }
    for (uint32_t row = 0; row < plan->contacts; row++)
        if (has_colour(self, row))
            MANIFOLD_ARRAY(self, uint32_t, QUEUE)[next[group_of(self, plan, row)]++] = row;
    return true;
}

/* Each bucket's room holds its size at first. */
static void make_room(struct layout *layout, struct plan *plan)
{
    const size_t spare = LEAST_SPARE_SLOTS + layout->manifolds / (256 * layout->parts);
    EACH_KIND (kind, plan->kinds) {
        struct bucket *first = bucket_at(layout, kind, 0, 0);
        plan->kind_slots[kind].first = (uint32_t)plan->slots;
        for (struct bucket *bucket = first; bucket < first + buckets_per_kind(layout); bucket++) {
            bucket->begin = (uint32_t)plan->slots;
            bucket->room = (uint32_t)whole_blocks(plan, 2 * (size_t)bucket->room + spare);
            plan->slots += bucket->room;
        }
        plan->kind_slots[kind].count = (uint32_t)plan->slots - plan->kind_slots[kind].first;
        plan->overflow_slots += bucket_at(layout, kind, COLOURS, 0)->room;
    }
}

static const struct pool *arrange_in_buckets(struct persistent *self, struct plan *plan)
{
    struct layout *layout = &self->layout;
    const size_t buckets = MOST_KINDS * buckets_per_kind(layout);
    layout->buckets = RESERVE_OWN(layout, LAYOUT_BUCKETS, struct bucket, buckets);
    if (!layout->buckets || !sort_rows(self, plan))
        return &layout->pool;
    memset(layout->buckets, 0, buckets * sizeof *layout->buckets);
    size_t walls = 0;
    for (size_t row = 0; row < plan->contacts; row++) {
        if (has_colour(self, row)) {
            bucket_of(self, plan, row)->room++;
            walls += (size_t)__builtin_popcount(plan->mark[row] & (MARK_A_FIXED | MARK_B_FIXED));
        }
    }
    make_room(layout, plan);
    plan->contact_kind = MANIFOLD_ARRAY(self, uint8_t, KINDS);
    plan->fixed_ends = 2 * walls + self->coloured / 16 + LEAST_SPARE_SLOTS;
    plan->wall_copy_count = layout->copy_room = plan->fixed_ends + buckets;
    plan->contacts = self->manifolds.room; /* for the bounce to reserve by */
    layout->free_copies = RESERVE_OWN(layout, LAYOUT_COPIES, uint32_t, layout->copy_room);
    plan->overflow =
        RESERVE_OWN(layout, LAYOUT_RUNS, struct overflow_batch, MOST_KINDS + plan->overflow_slots);
    layout->holes = RESERVE_OWN(layout, LAYOUT_HOLES, uint32_t, plan->slots);
    if (!layout->free_copies || !plan->overflow || !layout->holes)
        return &layout->pool;
    plan->overflow_runs = plan->overflow + MOST_KINDS;
    return plan_reserve_slots(plan, plan->slots, buckets) ? NULL : &plan->pool;
}

const struct pool *layout_arrange(struct persistent *self, struct state *state)
{
    struct layout *layout = &self->layout;
    const struct pool *refused = state->variant.schedule->takes_tile
                                     ? arrange_by_planner(self, state)
                                     : arrange_in_buckets(self, &state->plan);
    if (refused)
        return refused;
    const size_t entries = state->plan.slots + LOOK_AHEAD + MAX_LANES;
    layout->record_of = RESERVE_OWN(layout, LAYOUT_RECORDS, uint32_t, entries);
    if (!layout->record_of)
        return &layout->pool;
    memset(layout->record_of, 0, entries * sizeof *layout->record_of);
    return NULL;
}

void layout_fill(struct persistent *self, struct state *state)
{
    struct layout *layout = &self->layout;
    struct plan *plan = &state->plan;
    layout->is_made = true;
    EACH_KIND (kind, plan->kinds)
        state->stores[kind].network.record_of = layout->record_of + plan->kind_slots[kind].first;
    uint32_t *rows = MANIFOLD_ARRAY(self, uint32_t, QUEUE);
    if (layout->buckets) {
        plan->wall_copy_count = 0;
        for (size_t k = 0; k < self->coloured; k++)
            append(self, state, bucket_of(self, plan, rows[k]), rows[k]);
    } else {
        for (uint32_t row = 0, count = 0; count < self->coloured; row++) {
            if (has_colour(self, row))
                enter_slot(self, rows[count++] = row, plan->slot[row]);
        }
    }
    dispatch_range(plan->dispatcher, self->coloured, PIECE_MANIFOLDS, put_histories,
                   &(struct moving){self, state, false});
}

static struct batch batch_of(const struct plan *plan, const struct bucket *bucket, size_t kind)
{
    struct batch batch = padded_batch(plan, bucket->begin, bucket->begin + bucket->count);
    batch.kind = (uint8_t)kind;
    return batch;
}

/* The overflow runs in the order of its rows, and is quickest if its slots are in that order too.
 */
static void sort_overflow(struct persistent *self, struct state *state)
{
    struct layout *layout = &self->layout;
    struct plan *plan = &state->plan;
    uint32_t *rows = MANIFOLD_ARRAY(self, uint32_t, QUEUE);
    const size_t count = self->colour_size[OVERFLOW_COLOUR];
    for (uint32_t row = 0, found = 0; found < count; row++) {
        rows[found] = row;
        found += is_overflow(plan->mark[row]);
    }
    for (size_t k = 0; k < count; k++) {
        history_copy(self, state, rows[k], history_of(self, rows[k]));
        free_copies_of(self, plan, rows[k]);
    }
    EACH_KIND (kind, plan->kinds)
        empty_bucket(layout, bucket_at(layout, kind, COLOURS, 0));
    plan->overflow_run_count = plan->overflow_batches = 0;
    for (size_t k = 0; k < count; k++) {
        const uint8_t kind = plan->contact_kind[rows[k]];
        append(self, state, bucket_at(layout, kind, COLOURS, 0), rows[k]);
        put_history(self, state, rows[k]);
        const uint32_t slot = plan->slot[rows[k]];
        if (k == 0 || kind != plan->contact_kind[rows[k - 1]])
            plan->overflow_runs[plan->overflow_run_count++] =
                (struct overflow_batch){{.begin = slot, .kind = kind}, true, 0};
        struct batch *run = &plan->overflow_runs[plan->overflow_run_count - 1].batch;
        run->padding = run->end = slot + 1;
    }
    EACH_KIND (kind, plan->kinds)
        if (bucket_at(layout, kind, COLOURS, 0)->count > 0)
            plan->overflow[plan->overflow_batches++] = (struct overflow_batch){
                batch_of(plan, bucket_at(layout, kind, COLOURS, 0), kind), true, 0};
    layout->overflow_changed = false;
}

void layout_list_batches(struct persistent *self, struct state *state)
{
    struct layout *layout = &self->layout;
    struct plan *plan = &state->plan;
    state->network.records = self->manifolds.arrays[MANIFOLD_ARRAY_RECORDS];
    memcpy(plan->colour_size, self->colour_size, sizeof plan->colour_size);
    plan->colours = 0;
    for (size_t colour = 0; colour < COLOURS; colour++)
        plan->colours += self->colour_size[colour] > 0;
    plan->manifolds = self->faces;
    if (!layout->buckets)
        return;
    plan->contacts = self->manifolds.rows;
    if (layout->overflow_changed)
        sort_overflow(self, state);
    plan->batch_count = 0;
    bool was_thin = false;
    for (size_t colour = 0; colour < COLOURS; colour++) {
        const size_t first = plan->batch_count;
        const bool is_thin = self->colour_size[colour] < FEWEST_TO_SHARE;
        EACH_KIND (kind, self->colour_size[colour] > 0 ? plan->kinds : 0) {
            for (size_t part = 0; part < layout->parts; part++) {
                struct batch batch = batch_of(plan, bucket_at(layout, kind, colour, part), kind);
                batch.needs_no_barrier = plan->batch_count > first || (is_thin && was_thin);
                batch.owner = (uint16_t)(is_thin ? 1 : part + 1);
                if (batch.begin < batch.end)
                    plan->batches[plan->batch_count++] = batch;
            }
        }
        was_thin = plan->batch_count > first ? is_thin : was_thin;
    }
}
