#include "colours.h"

#include "layout.h"
#include "lib/plan/colours.h"

#include <string.h>

void colour_count(struct persistent *self, size_t row, int sign)
{
    const size_t change = (size_t)sign;
    self->colour_size[MANIFOLD_ARRAY(self, uint8_t, MARKS)[row] & MARK_COLOUR] += change;
    self->coloured += change;
    self->faces += MANIFOLD_ARRAY(self, uint8_t, KINDS)[row] == self->kinds[2] ? change : 0;
}

static void flip_colour(struct persistent *self, size_t row)
{
    const unsigned mark = MANIFOLD_ARRAY(self, uint8_t, MARKS)[row], colour = mark & MARK_COLOUR;
    uint32_t *colours = BODY_ARRAY(self, uint32_t, COLOURS);
    if (colour < COLOURS && !(mark & MARK_A_FIXED))
        colours[MANIFOLD_ARRAY(self, uint32_t, A)[row]] ^= 1u << colour;
    if (colour < COLOURS && !(mark & MARK_B_FIXED))
        colours[MANIFOLD_ARRAY(self, uint32_t, B)[row]] ^= 1u << colour;
}

void colour_free(struct persistent *self, struct state *state, size_t row)
{
    if (has_colour(self, row)) {
        layout_remove(self, state, row);
        flip_colour(self, row);
        colour_count(self, row, -1);
    }
    MANIFOLD_ARRAY(self, uint32_t, A)[row] = MANIFOLD_ARRAY(self, uint32_t, B)[row] = 0;
    MANIFOLD_ARRAY(self, uint8_t, MARKS)[row] = MARK_OF_NONE;
}

static void take_slot(struct persistent *self, struct state *state, size_t row)
{
    MANIFOLD_ARRAY(self, uint8_t, KINDS)
    [row] =
        (uint8_t)kind_of_manifold(self, MANIFOLD_ARRAY(self, struct manifold_head, HEADS) + row);
    colour_count(self, row, 1);
    layout_add(self, state, row);
}

void colour_take(struct persistent *self, struct state *state, size_t row, int wanted)
{
    const struct manifold_head *head = MANIFOLD_ARRAY(self, struct manifold_head, HEADS) + row;
    const uint8_t *fixed = BODY_ARRAY(self, uint8_t, FIXED);
    const uint32_t *colours = BODY_ARRAY(self, uint32_t, COLOURS);
    const unsigned walls =
        (fixed[head->a] ? MARK_A_FIXED : 0) | (fixed[head->b] ? MARK_B_FIXED : 0);
    const uint32_t taken =
        (fixed[head->a] ? 0 : colours[head->a]) | (fixed[head->b] ? 0 : colours[head->b]);
    const bool can_have = wanted >= 0 && (wanted == OVERFLOW_COLOUR || !(taken >> wanted & 1));
    const unsigned colour = can_have ? (unsigned)wanted : choose_colour(taken, walls != 0);
    MANIFOLD_ARRAY(self, uint32_t, A)[row] = head->a;
    MANIFOLD_ARRAY(self, uint32_t, B)[row] = head->b;
    MANIFOLD_ARRAY(self, uint8_t, MARKS)[row] = (uint8_t)(colour | walls);
    flip_colour(self, row);
    take_slot(self, state, row);
}

static uint32_t key_of(const struct persistent *self, size_t row)
{
    const struct manifold_head *head = MANIFOLD_ARRAY(self, struct manifold_head, HEADS) + row;
    uint64_t key = ((uint64_t)head->a << 32 | head->b) * 0x9e3779b97f4a7c15u;
    key = (key ^ key >> 32) * 0xd6e8feb86659fd93u;
    return (uint32_t)(key >> 32);
}

/* An engine finds contacts in a regular order, and a regular pattern of colours makes stacks sway.
 * So new ones go by a hash of their bodies. That is even, so few share a bin. */
static const uint32_t *sort_by_key(struct persistent *self, const uint32_t *rows, size_t count)
{
    uint32_t *next = MANIFOLD_ARRAY(self, uint32_t, BINS),
             *sorted = MANIFOLD_ARRAY(self, uint32_t, SORTED);
    memset(next, 0, (count + 1) * sizeof *next);
    for (size_t k = 0; k < count; k++)
        next[((uint64_t)key_of(self, rows[k]) * count >> 32) + 1]++;
    for (size_t k = 1; k < count; k++)
        next[k] += next[k - 1];
    for (size_t k = 0; k < count; k++)
        sorted[next[(uint64_t)key_of(self, rows[k]) * count >> 32]++] = rows[k];
    for (size_t k = 1; k < count; k++) {
        const uint32_t row = sorted[k], key = key_of(self, row);
        size_t place = k;
        for (; place > 0 && key_of(self, sorted[place - 1]) > key; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = row;
    }
    return sorted;
}

void colours_update(struct persistent *self, struct state *state)
{
    const struct manifold_head *heads = MANIFOLD_ARRAY(self, struct manifold_head, HEADS);
    uint8_t *pending = MANIFOLD_ARRAY(self, uint8_t, PENDING),
            *end = pending + self->manifolds.rows;
    uint32_t *new_rows = MANIFOLD_ARRAY(self, uint32_t, QUEUE);
    size_t count = 0;
    /* As in a table of columns, spheres are general contacts once any body has a tensor. */
    if ((self->uses & USES_TENSORS) && self->kinds[0] != self->kinds[1]) {
        self->kinds[0] = self->kinds[1];
        layout_leave(self, state, false);
        memset(pending, 1, self->manifolds.rows);
    }
    for (uint8_t *at = pending; (at = memchr(at, 1, (size_t)(end - at))); *at = 0) {
        const size_t row = (size_t)(at - pending);
        if (heads[row].count == 0) {
            colour_free(self, state, row);
        } else if (!has_colour(self, row)) {
            new_rows[count++] = (uint32_t)row;
        } else if (MANIFOLD_ARRAY(self, uint8_t, PLACES)[row] != IN_ITS_SLOT) {
            layout_remove(self, state, row);
            colour_count(self, row, -1);
            take_slot(self, state, row);
        }
    }
    const uint32_t *sorted = sort_by_key(self, new_rows, count);
    for (size_t k = 0; k < count; k++)
        colour_take(self, state, sorted[k], -1);
}
