/* Cuts a sweep into tiles that can run one after another. Each part is built by one thread, and
 * then each seam. They are not cut in a second direction: a front that fitted a core's own cache
 * would leave batches so short that they take an eighth longer, and a second coordinate for each
 * body would cost more to find than eight sweeps could save. */
#include "interior.h"
#include "overflow.h"
#include "place.h"
#include "tile_builder.h"

#include <string.h>

enum { MOST_WINDOWS = 1 << 15 };

enum attempt { ARRANGED, NEEDS_ROOM, PARTS_TOO_THIN, OUT_OF_MEMORY };

struct tiling {
    struct plan *plan;
    struct windows windows;
    struct tile_builder *builders;
    size_t room;
    atomic_uint wall_copies;
};

/* Gives the parts about equal counts of contacts. False if one has no bodies to itself. */
static bool divide_windows(struct tiling *tiling)
{
    const struct plan *plan = tiling->plan;
    const struct window *window = tiling->windows.window;
    const size_t count = tiling->windows.count;
    for (size_t part = 0, begin = 0, end; part < plan->parts; part++, begin = end) {
        const size_t later = plan->parts - 1 - part,
                     share_end = plan->contacts * (part + 1) / plan->parts;
        for (end = later > 0 ? begin + 1 : count;
             end + later < count &&
             (window[end].contacts.begin + window[end].contacts.end) / 2 < share_end;)
            end++;
        const struct span inner = {part > 0 ? window[begin - 1].bodies.end : 0,
                                   later > 0 ? window[end].bodies.begin : (uint32_t)plan->bodies};
        if (plan->parts > 1 && inner.begin >= inner.end)
            return false;
        tiling->builders[part] = (struct tile_builder){
            .plan = plan,
            .windows = &tiling->windows,
            .wall_copies = &tiling->wall_copies,
            .own_windows = {(uint32_t)begin, (uint32_t)end},
            .bodies = {window[begin].bodies.begin, window[end - 1].bodies.end},
            .inner_bodies = inner,
            .part = (uint32_t)part,
            .backwards = part % 2,
            .first_tile = begin + part,
            .room = tiling->room};
        plan->part[part] = (struct span){(uint32_t)(begin + part), (uint32_t)(end + part)};
    }
    return true;
}

/* With the most padding that they could need, and a slot for a waiting contact to be written to. */
static size_t slots_for(const struct plan *plan, size_t contacts, size_t tiles)
{
    return whole_blocks(plan, contacts + tiles * plan->colours * (plan->lanes - 1) + 1);
}

static bool share_memory_out(struct tiling *tiling)
{
    struct plan *plan = tiling->plan;
    const size_t seams = plan->parts - 1, aside = seams > 0 ? tiling->room : 0;
    size_t per_part = aside + CACHE_LINE, turns = 0;
    for (size_t colour = 0; colour <= COLOURS; colour++)
        per_part += queue_room(plan, colour, tiling->room);
    for (size_t part = 0; part < plan->parts; part++)
        turns +=
            tiling->builders[part].bodies.end - tiling->builders[part].bodies.begin + CACHE_LINE;
    uint32_t *lists = RESERVE(plan, BUFFER_QUEUES, uint32_t, plan->parts * per_part, "the tiles");
    uint16_t *turn_of = RESERVE(plan, BUFFER_BODY_SCRATCH, uint16_t, turns, "the tiles");
    if (!lists || !turn_of)
        return false;
    plan->slots = plan->overflow_slots;
    for (size_t part = 0; part < plan->parts; part++) {
        struct tile_builder *builder = &tiling->builders[part];
        const struct span own = builder->own_windows;
        uint32_t *list = builder->aside = lists + part * per_part;
        list += aside;
        for (size_t colour = 0; colour <= COLOURS; list += queue_room(plan, colour++, tiling->room))
            builder->queue[colour] = list;
        /* The parts before it have room for all lower bodies, so this stays within the buffer. */
        builder->turn_of = turn_of - builder->bodies.begin;
        turn_of += builder->bodies.end - builder->bodies.begin + CACHE_LINE;
        builder->next_slot = plan->slots;
        plan->slots += slots_for(plan,
                                 tiling->windows.window[own.end - 1].contacts.end -
                                     tiling->windows.window[own.begin].contacts.begin,
                                 own.end - own.begin);
    }
    const size_t most_aside =
        plan->parts * aside < plan->contacts ? plan->parts * aside : plan->contacts;
    return plan_reserve_slots(
        plan, plan->slots + most_aside + seams * (slots_for(plan, 0, 1) + plan->lanes),
        plan->tiles * plan->colours);
}

static bool build_parts(struct range parts, void *builders)
{
    bool good = true;
    for (size_t k = parts.begin; k < parts.end && good; k++)
        good = build_part((struct tile_builder *)builders + k);
    return good;
}

static bool build_seams(struct range seams, void *context)
{
    struct tile_builder *builders = context;
    bool good = true;
    for (size_t k = seams.begin; k < seams.end && good; k++)
        good = build_seam(&builders[k], &builders[k + 1]);
    return good;
}

static enum attempt arrange(struct tiling *tiling)
{
    struct plan *plan = tiling->plan;
    struct tile_builder *builders = tiling->builders;
    plan->tiles = tiling->windows.count + plan->parts - 1;
    tiling->wall_copies = 0;
    if (!divide_windows(tiling))
        return PARTS_TOO_THIN;
    if (!share_memory_out(tiling))
        return OUT_OF_MEMORY;
    if (!dispatch_range(plan->dispatcher, plan->parts, 1, build_parts, builders))
        return NEEDS_ROOM;
    for (size_t k = 0; k + 1 < plan->parts; k++) {
        builders[k].next_slot = plan->slots;
        plan->slots += slots_for(plan, builders[k].aside_above + builders[k + 1].aside_below, 1);
    }
    if (!dispatch_range(plan->dispatcher, plan->parts - 1, 1, build_seams, builders))
        return NEEDS_ROOM;
    /* Seams have no order among themselves, so they must share no body. */
    for (size_t k = 0; k + 2 < plan->parts; k++)
        if (plan->tile[plan->part[k].end].bodies.end >
            plan->tile[plan->part[k + 1].end].bodies.begin)
            return PARTS_TOO_THIN;
    return ARRANGED;
}

/* Spans that only touch count too, so that a tile waits for the rows that any such neighbour loads.
 */
static void find_neighbours(struct plan *plan)
{
    struct tile *tile = plan->tile;
    uint32_t lowest_later = UINT32_MAX;
    /* For now, this holds the lowest body of the tile and all later ones. */
    for (size_t k = plan->tiles; k-- > 0;) {
        lowest_later = tile[k].bodies.begin < lowest_later ? tile[k].bodies.begin : lowest_later;
        tile[k].neighbours = (struct span){(uint32_t)k, lowest_later};
    }
    plan->reach = 0;
    for (size_t k = 0; k < plan->tiles; k++) {
        size_t end = k + 1;
        for (; end < plan->tiles && tile[end].neighbours.end <= tile[k].bodies.end; end++)
            tile[end].neighbours.begin =
                tile[end].neighbours.begin < k ? tile[end].neighbours.begin : (uint32_t)k;
        tile[k].neighbours.end = (uint32_t)end;
        plan->reach = end - 1 - k > plan->reach ? end - 1 - k : plan->reach;
    }
}

static void close_up_batches(struct plan *plan)
{
    plan->batch_count = 0;
    for (struct tile *tile = plan->tile; tile < plan->tile + plan->tiles; tile++) {
        const size_t count = tile->batches.end - tile->batches.begin;
        memmove(plan->batches + plan->batch_count, plan->batches + tile->batches.begin,
                count * sizeof *plan->batches);
        tile->batches =
            (struct span){(uint32_t)plan->batch_count, (uint32_t)(plan->batch_count + count)};
        plan->batch_count += count;
    }
}

bool plan_arrange_by_tile(struct plan *plan, size_t threads, size_t tile_contacts)
{
    if (!plan_lay_out_overflow(plan))
        return false;
    const size_t parts = find_interior(plan, threads), wanted = plan->contacts / tile_contacts;
    const size_t windows = ((wanted < MOST_WINDOWS ? wanted : MOST_WINDOWS) / parts + 1) * parts;
    struct tiling tiling = {
        .plan = plan,
        .builders = RESERVE(plan, BUFFER_BUILDERS, struct tile_builder, parts, "the tiles")};
    plan->tile = RESERVE(plan, BUFFER_TILES, struct tile, windows + parts, "the tiles");
    plan->part = RESERVE(plan, BUFFER_PARTS, struct span, parts, "the tiles");
    if (!tiling.builders || !plan->tile || !plan->part ||
        !cut_windows(plan, windows, &tiling.windows))
        return false;

    /* Threads cannot allocate, so a graph with little locality takes a few attempts. */
    tiling.room = 2 * (plan->contacts / windows + SPAN_CONTACTS) +
                  8 * plan->bandwidth * plan->contacts / (plan->bodies + 1);
    tiling.room = tiling.room < plan->contacts ? tiling.room : plan->contacts;
    plan->parts = parts;
    for (enum attempt attempt; (attempt = arrange(&tiling)) != ARRANGED;) {
        if (attempt == OUT_OF_MEMORY)
            return false;
        if (attempt == NEEDS_ROOM)
            tiling.room *= 2;
        else
            plan->parts = plan->parts * 3 / 4;
    }
    plan->wall_copy_count = plan->overflow_copies.begin = tiling.wall_copies;
    plan->tiles_follow_rows = !tiling.windows.sorted && plan_contacts_are_rows(plan);
    find_neighbours(plan);
    find_interior_tiles(plan);
    close_up_batches(plan);
    return_slots(plan, &tiling.windows);
    return plan_place_overflow_and_rows(plan);
}
