#include "tile_builder.h"

#include "place.h"

static size_t window_at(const struct tile_builder *builder, size_t turn)
{
    return builder->backwards ? builder->own_windows.end - 1 - turn
                              : builder->own_windows.begin + turn;
}

/* The bodies that a window has, and the one above it or below it has not. */
static struct span bodies_not_shared(const struct tile_builder *builder, size_t index,
                                     bool with_above)
{
    const struct window *window = builder->windows->window;
    struct span bodies = window[index].bodies;
    if (with_above && index + 1 < builder->windows->count)
        bodies.end = window[index + 1].bodies.begin;
    if (!with_above && index > 0)
        bodies.begin = window[index - 1].bodies.end;
    return span_within(bodies, builder->inner_bodies);
}

static void set_turns(const struct tile_builder *builder, struct span bodies, size_t turn)
{
    uint16_t *turn_of = builder->turn_of + bodies.begin;
    for (size_t k = 0, count = bodies.end - bodies.begin; k < count; k++)
        turn_of[k] = (uint16_t)turn;
}

static bool has_room(const struct tile_builder *builder, size_t more)
{
    bool good = true;
    for (size_t colour = 0; colour <= COLOURS; colour++)
        good &= builder->queued[colour] + more <= builder->room ||
                builder->plan->colour_size[colour] <= builder->room;
    return good;
}

/* `list` names the contacts, or else they are the span itself. */
static inline void enqueue(struct tile_builder *builder, const uint32_t *list, struct span span)
{
    const uint8_t *marks = builder->windows->mark;
    uint32_t *end[COLOURS + 1];
    for (size_t colour = 0; colour <= COLOURS; colour++)
        end[colour] = builder->queue[colour] + builder->queued[colour];
    for (uint32_t k = span.begin; k < span.end; k++) {
        const uint32_t contact = list ? list[k] : k;
        *end[marks[contact] & MARK_COLOUR]++ = contact;
    }
    for (size_t colour = 0; colour < COLOURS; colour++) /* the overflow is placed apart */
        builder->queued[colour] = (uint32_t)(end[colour] - builder->queue[colour]);
}

static bool set_aside(struct tile_builder *builder, uint32_t contact, uint32_t body)
{
    const struct span inner = builder->inner_bodies, own = builder->own_windows;
    if (builder->aside_below + builder->aside_above == builder->room)
        return false;
    if (own.end == builder->windows->count ||
        (own.begin > 0 && body < (inner.begin + inner.end) / 2))
        builder->aside[builder->aside_below++] = contact;
    else
        builder->aside[builder->room - ++builder->aside_above] = contact;
    return true;
}

/* A queue on its way into a batch. Those that wait are kept at its front. */
struct filling {
    const uint32_t *next, *end;
    uint32_t *kept;
    size_t slot;
    uint32_t walls;
};

/* Whether a contact waits is a coin toss, so it is written to both the batch and the queue, and
 * only one of them keeps it. */
static inline void take_or_keep(struct filling *filling, struct ends *ends, uint32_t *slot_of,
                                uint32_t contact, struct ends numbers, bool waits)
{
    ends[filling->slot] = numbers;
    slot_of[contact] = (uint32_t)filling->slot;
    *filling->kept = contact;
    filling->slot += !waits;
    filling->kept += waits;
}

/* Neither body can take a later contact before this one. One that waits has lower colours still to
 * come, though, and must not drag those into a seam. */
static unsigned earliest_turn(uint16_t *turn_of, size_t a, size_t b, unsigned turn)
{
    const unsigned later = turn_of[a] > turn_of[b] ? turn_of[a] : turn_of[b],
                   sooner = turn_of[a] + turn_of[b] - later;
    if (later == SEAM_TURN && sooner > turn)
        return sooner;
    return turn_of[a] = turn_of[b] = (uint16_t)later;
}

/* Nearly all contacts pass through here. It takes no walls, and stops at a contact for a seam. */
__attribute__((noinline)) static void fill_quickly(const struct tile_builder *builder,
                                                   struct filling *shared, unsigned turn)
{
    const uint32_t *first = builder->windows->a, *second = builder->windows->b;
    uint32_t *slot_of = builder->windows->slot;
    struct ends *ends = builder->plan->ends;
    uint16_t *turn_of = builder->turn_of;
    struct filling filling = *shared;
    for (; filling.next < filling.end; filling.next++) {
        const uint32_t contact = *filling.next, a = first[contact], b = second[contact];
        const unsigned on_a = turn_of[a], on_b = turn_of[b], earliest = on_a > on_b ? on_a : on_b;
        if (earliest == SEAM_TURN)
            break;
        turn_of[a] = turn_of[b] = (uint16_t)earliest;
        take_or_keep(&filling, ends, slot_of, contact,
                     (struct ends){a * NUMBER_SCALE, b * NUMBER_SCALE}, earliest > turn);
    }
    *shared = filling;
}

/* A seam takes all. False if there is no room to set the contact aside. */
static bool fill_with_next(struct tile_builder *builder, struct filling *filling, unsigned turn)
{
    const struct windows *windows = builder->windows;
    const uint32_t contact = *filling->next++, nothing = (uint32_t)plan_void(builder->plan);
    const unsigned mark = windows->mark[contact];
    const uint32_t a = windows->a[contact] < nothing ? windows->a[contact] : nothing,
                   b = windows->b[contact] < nothing ? windows->b[contact] : nothing;
    const unsigned walls = !!(mark & MARK_A_FIXED) + !!(mark & MARK_B_FIXED);
    const uint32_t moving = mark & MARK_A_FIXED ? b : a;
    const unsigned earliest =
        turn == SEAM_TURN || walls == 2
            ? 0
            : earliest_turn(builder->turn_of, moving, walls ? moving : b, turn);
    if (earliest == SEAM_TURN)
        return set_aside(builder, contact, moving);
    filling->walls += earliest > turn ? 0 : walls;
    take_or_keep(filling, builder->plan->ends, windows->slot, contact,
                 flag_walls((struct ends){a * NUMBER_SCALE, b * NUMBER_SCALE}, mark),
                 earliest > turn);
    return true;
}

static bool fill_tile(struct tile_builder *builder, size_t index)
{
    const struct plan *plan = builder->plan;
    struct tile *tile = &plan->tile[index];
    uint32_t copies = 0;
    tile->batches.begin = tile->batches.end = (uint32_t)(index * plan->colours);
    for (size_t colour = 0; colour < COLOURS; colour++) {
        if (builder->queued[colour] == 0)
            continue;
        uint32_t *queue = builder->queue[colour];
        const bool is_ordinary = tile->turn != SEAM_TURN && !(plan->wall_colours >> colour & 1);
        struct filling filling = {queue, queue + builder->queued[colour], queue, builder->next_slot,
                                  0};
        while (filling.next < filling.end) {
            if (is_ordinary)
                fill_quickly(builder, &filling, tile->turn);
            if (filling.next < filling.end && !fill_with_next(builder, &filling, tile->turn))
                return false;
        }
        const struct batch batch = padded_batch(plan, builder->next_slot, filling.slot);
        builder->queued[colour] = (uint32_t)(filling.kept - queue);
        builder->next_slot = batch.end;
        if (batch.end > batch.begin)
            plan->batches[tile->batches.end++] = batch;
        copies += filling.walls + (batch.padding < batch.end);
    }
    tile->wall_copies.begin = tile->wall_copies.end =
        atomic_fetch_add_explicit(builder->wall_copies, copies, memory_order_relaxed);
    for (size_t k = tile->batches.begin; k < tile->batches.end; k++)
        plan_finish_batch(plan, plan->batches[k], &tile->wall_copies.end, &tile->bodies);
    return true;
}

bool build_part(struct tile_builder *builder)
{
    const size_t turns = builder->own_windows.end - builder->own_windows.begin;
    const struct span inner = builder->inner_bodies;
    set_turns(builder, (struct span){builder->bodies.begin, inner.begin}, SEAM_TURN);
    set_turns(builder, (struct span){inner.end, builder->bodies.end}, SEAM_TURN);
    for (size_t turn = 0; turn < turns; turn++)
        set_turns(builder,
                  bodies_not_shared(builder, window_at(builder, turn), !builder->backwards), turn);

    for (size_t turn = 0; turn < turns; turn++) {
        const size_t index = window_at(builder, turn),
                     tile = builder->first_tile + index - builder->own_windows.begin;
        const struct window window = builder->windows->window[index];
        builder->plan->tile[tile] =
            (struct tile){.part = builder->part,
                          .turn = (uint32_t)turn,
                          .bodies = span_within(window.bodies, inner),
                          .own_bodies = bodies_not_shared(builder, index, builder->backwards),
                          .rows = window.contacts};
        if (!has_room(builder, window.contacts.end - window.contacts.begin))
            return false;
        enqueue(builder, NULL, window.contacts);
        if (!fill_tile(builder, tile))
            return false;
    }
    return true;
}

bool build_seam(struct tile_builder *below, const struct tile_builder *above)
{
    const size_t tile = above->first_tile - 1;
    const struct span shared = {below->inner_bodies.end, above->inner_bodies.begin};
    below->plan->tile[tile] =
        (struct tile){.turn = SEAM_TURN, .bodies = shared, .own_bodies = shared};
    if (!has_room(below, below->aside_above + above->aside_below))
        return false;
    enqueue(below, below->aside,
            (struct span){(uint32_t)(below->room - below->aside_above), (uint32_t)below->room});
    enqueue(below, above->aside, (struct span){0, (uint32_t)above->aside_below});
    return fill_tile(below, tile);
}
