/* Cuts a sweep into tiles that can run one after another.
 *
 * The bodies lie in strips, and each strip has a tile. Taken colour by colour, a contact joins the
 * latest tile that either of its bodies has been in, so no body meets its contacts out of order.
 * Within that tile it goes one level above its bodies' last, and each level is a batch. One
 * maximum of two keys finds both, for a key is a tile's place in the order, then a level. */
#include "buffers.h"

/* Colours rise along a chain of dependences, so a level is below COLOURS, and the next fits. */
enum { LEVEL_BITS = 6, LEVEL_MASK = (1 << LEVEL_BITS) - 1, MAX_TILES = 1 << 16 };

static bool has_key(unsigned mark)
{
    const unsigned both_fixed = MARK_A_FIXED | MARK_B_FIXED;
    return (mark & MARK_COLOUR) != OVERFLOW_COLOUR && (mark & both_fixed) != both_fixed;
}

static void find_colour_starts(const struct plan *plan, uint32_t start[COLOURS])
{
    uint32_t total = 0;
    for (size_t colour = 0; colour < COLOURS; colour++) {
        start[colour] = total;
        total += (uint32_t)plan->colour_size[colour];
    }
}

/* Lists the contacts' bodies by colour. A wall is replaced by the body that it touches. */
static void sort_by_colour(const struct plan *plan, struct ends *sorted, uint32_t cursor[COLOURS])
{
    const uint32_t *first = plan->a, *second = plan->b, *number = plan->number;
    const uint8_t *marks = plan->mark;
    for (size_t k = 0, contacts = plan->contacts; k < contacts; k++) {
        unsigned mark = marks[k];
        uint32_t a = number[first[k]], b = number[second[k]];
        if (__builtin_expect(mark < COLOURS, 1))
            sorted[cursor[mark]++] = (struct ends){a, b};
        else if (has_key(mark))
            sorted[cursor[mark & MARK_COLOUR]++] =
                mark & MARK_A_FIXED ? (struct ends){b, b} : (struct ends){a, a};
    }
}

static void seed_keys(const struct plan *plan, uint32_t *key_of, uint32_t *first_bucket_of)
{
    for (size_t tile = 0; tile < plan->tiles; tile++) {
        size_t part = tile / (plan->tiles / plan->parts);
        uint32_t place = (uint32_t)(plan_tile_turn(plan, tile) * plan->parts + part);
        first_bucket_of[place] = (uint32_t)(1 + tile * COLOURS);
        size_t begin = tile * plan->strip_bodies, end = begin + plan->strip_bodies;
        end = end < plan->bodies ? end : plan->bodies;
        for (size_t body = begin; body < end; body++)
            key_of[body] = place << LEVEL_BITS;
    }
}

/* Leaves each contact's bucket in its `a`. */
static void follow_dependences(struct ends *contact, const struct ends *end, uint32_t *key_of,
                               const uint32_t *first_bucket_of)
{
    for (; contact < end; contact++) {
        uint32_t *a = &key_of[contact->a / NUMBER_SCALE], *b = &key_of[contact->b / NUMBER_SCALE];
        uint32_t key = *a > *b ? *a : *b;
        *a = *b = key + 1;
        contact->a = first_bucket_of[key >> LEVEL_BITS] + (key & LEVEL_MASK);
    }
}

static void return_to_input_order(struct plan *plan, const struct ends *sorted)
{
    uint32_t cursor[COLOURS], *bucket_of = plan->slot, *bucket_size = plan->bucket_size;
    const uint8_t *marks = plan->mark;
    find_colour_starts(plan, cursor);
    for (size_t k = 0, contacts = plan->contacts; k < contacts; k++) {
        unsigned mark = marks[k];
        uint32_t bucket;
        if (__builtin_expect(mark < COLOURS, 1) || has_key(mark))
            bucket = sorted[cursor[mark & MARK_COLOUR]++].a;
        else /* a contact of two walls can go in any batch */
            bucket = (mark & MARK_COLOUR) == OVERFLOW_COLOUR ? 0 : 1;
        bucket_of[k] = bucket;
        bucket_size[bucket]++;
    }
}

bool plan_arrange_by_tile(struct plan *plan, size_t parts, size_t tile_contacts)
{
    size_t tiles = plan->contacts / tile_contacts;
    tiles = tiles < MAX_TILES ? tiles : MAX_TILES;
    plan->parts = parts;
    plan->tiles = tiles = (tiles / parts + 1) * parts;
    plan->strip_bodies = plan->bodies / tiles + 1;

    const char *purpose = "the tiles";
    struct ends *sorted =
        RESERVE(plan, BUFFER_CONTACT_SCRATCH, struct ends, plan->contacts, purpose);
    uint32_t *key_of = RESERVE(plan, BUFFER_BODY_SCRATCH, uint32_t, plan->bodies + tiles, purpose);
    plan->tile = RESERVE(plan, BUFFER_TILES, struct tile, tiles, purpose);
    if (!sorted || !key_of || !plan->tile || !plan_reserve_buckets(plan, tiles * COLOURS, 1))
        return false;
    uint32_t *first_bucket_of = key_of + plan->bodies;

    uint32_t start[COLOURS], end[COLOURS];
    find_colour_starts(plan, start);
    find_colour_starts(plan, end);
    sort_by_colour(plan, sorted, end);
    seed_keys(plan, key_of, first_bucket_of);
    for (size_t colour = 0; colour < COLOURS; colour++)
        follow_dependences(sorted + start[colour], sorted + end[colour], key_of, first_bucket_of);
    return_to_input_order(plan, sorted);
    return true;
}
