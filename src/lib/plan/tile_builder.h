/* Turns one part's windows into tiles, in a single pass that stays in cache.
 *
 * A window's contacts join those that are left from earlier windows, in a queue for each colour.
 * Taken colour by colour, a contact goes into this tile unless one of its bodies must wait: because
 * a later window or another part has a contact on it, or because one of a lower colour is waiting.
 * So no body meets its contacts out of order. What waits for another part is set aside for a seam.
 */
#ifndef CAROM_LIB_PLAN_TILE_BUILDER_H
#define CAROM_LIB_PLAN_TILE_BUILDER_H

#include "windows.h"

struct tile_builder {
    _Alignas(CACHE_LINE) const struct plan *plan;
    const struct windows *windows;
    atomic_uint *wall_copies; /* how many all the builders have taken */
    struct span own_windows;
    struct span bodies, inner_bodies; /* no other part touches the inner ones */
    uint32_t part;
    bool backwards;
    size_t first_tile, next_slot;

    uint16_t *turn_of; /* by a body's number: the earliest at which it can take another contact */
    size_t room;       /* for contacts in a queue, and in `aside` */
    uint32_t *queue[COLOURS + 1];
    uint32_t queued[COLOURS + 1];
    /* Those for the lower seam fill it from the start, and those for the upper from the end. */
    uint32_t *aside;
    size_t aside_below, aside_above;
};

/* The room that a colour's queue needs. */
static inline size_t queue_room(const struct plan *plan, size_t colour, size_t room)
{
    return plan->colour_size[colour] < room ? plan->colour_size[colour] : room;
}

/* Each returns false if the room is too small. A tile's batches start at its index times the count
 * of colours. */
bool build_part(struct tile_builder *builder);
bool build_seam(struct tile_builder *below, const struct tile_builder *above);

#endif
