/* What the arrangements share, as they give each contact its slot. */
#ifndef CAROM_LIB_PLAN_PLACE_H
#define CAROM_LIB_PLAN_PLACE_H

#include "buffers.h"

/* Flags an end that still names a fixed body, until it gets its own copy. */
#define NEEDS_WALL_COPY (1u << 31)

static inline struct ends flag_walls(struct ends numbers, unsigned mark)
{
    return (struct ends){numbers.a | (mark & MARK_A_FIXED ? NEEDS_WALL_COPY : 0),
                         numbers.b | (mark & MARK_B_FIXED ? NEEDS_WALL_COPY : 0)};
}

static inline bool is_overflow(unsigned mark)
{
    return (mark & MARK_COLOUR) == OVERFLOW_COLOUR;
}

static inline size_t whole_blocks(const struct plan *plan, size_t slots)
{
    return (slots + plan->lanes - 1) & ~(plan->lanes - 1);
}

static inline struct batch padded_batch(const struct plan *plan, size_t begin, size_t end)
{
    return (struct batch){(uint32_t)begin, (uint32_t)end, (uint32_t)whole_blocks(plan, end),
                          .kind = (uint8_t)plan->main_kind};
}

bool plan_reserve_slots(struct plan *plan, size_t most_slots, size_t most_batches);

/* Returns the copy's number. */
uint32_t add_wall_copy(const struct plan *plan, uint32_t *next_copy, uint32_t source);

/* Gives the batch's walls and padding their copies, numbered on from `next_copy`. If `bodies` is
 * not null, it is widened to hold all that the batch moves. */
void plan_finish_batch(const struct plan *plan, struct batch batch, uint32_t *next_copy,
                       struct span *bodies);

static inline struct span hull(struct span a, struct span b)
{
    return (struct span){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

#define NO_SPAN ((struct span){UINT32_MAX, 0})

#endif
