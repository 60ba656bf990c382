/* The colours that greedy gives in the order of the keys, on all threads.
 *
 * Any order gives those colours if each body meets its contacts by their keys (Jones and
 * Plassmann). So each block of the caller's contacts is sorted and coloured alone, on any thread. A
 * contact waits if one of its bodies is shared with another block, or has an earlier contact that
 * waits. Those that wait are the next round's set, until one block takes them all. A lone block
 * shares out only its sort. On ranks, what still waits then is left to them. */
#include "buffers.h"
#include "colours.h"
#include "keys.h"

#include <string.h>

/* Blocks cost two more passes, which repay only a thread, or a set far larger than the cache. */
enum { BLOCK_CONTACTS = 1 << 19, FEWEST_IN_BLOCK = 1 << 15, NOBODY = UINT8_MAX };

struct round {
    const struct plan *plan;
    const uint32_t *list; /* null for all the contacts */
    size_t count, blocks, length;
    atomic_uchar *holder; /* of each body: the one block that may colour it, or NOBODY */
    uint32_t *waiting,
        waited[NOBODY];    /* each block's list, where its own contacts began, and its count */
    struct tally *tallies; /* of each part */
    atomic_size_t next_block, shared_ends;
    atomic_bool has_strays;
};

static struct range range_of_block(const struct round *round, size_t block)
{
    const size_t begin = block * round->length, end = begin + round->length;
    return (struct range){begin < round->count ? begin : round->count,
                          end < round->count ? end : round->count};
}

static inline unsigned holder_of(const atomic_uchar *holder)
{
    return atomic_load_explicit(holder, memory_order_relaxed);
}

static inline void hand_to(atomic_uchar *holder, size_t block)
{
    atomic_store_explicit(holder, (unsigned char)block, memory_order_relaxed);
}

static inline bool holds_both(const atomic_uchar *holder, uint32_t a, uint32_t b, size_t block)
{
    return ((holder_of(holder + a) ^ block) | (holder_of(holder + b) ^ block)) == 0;
}

/* Each body goes to any one of the blocks that touch it, */
static bool claim_bodies(struct range blocks, void *context)
{
    const struct round *round = context;
    const uint32_t *a = round->plan->a, *b = round->plan->b, *list = round->list;
    atomic_uchar *holder = round->holder;
    for (size_t block = blocks.begin; block < blocks.end; block++) {
        const struct range own = range_of_block(round, block);
        for (size_t k = own.begin; k < own.end; k++) {
            const size_t contact = list ? list[k] : k;
            hand_to(holder + a[contact], block);
            hand_to(holder + b[contact], block);
        }
    }
    return true;
}

static inline size_t dispute(const uint8_t *fixed, atomic_uchar *holder, uint32_t body,
                             size_t block)
{
    if (holder_of(holder + body) == block || fixed[body])
        return 0;
    hand_to(holder + body, NOBODY);
    return 1;
}

/* and any other then takes it away. */
static bool dispute_bodies(struct range blocks, void *context)
{
    struct round *round = context;
    const uint32_t *first = round->plan->a, *second = round->plan->b, *list = round->list;
    const uint8_t *fixed = round->plan->fixed;
    atomic_uchar *holder = round->holder;
    size_t shared = 0;
    for (size_t block = blocks.begin; block < blocks.end; block++) {
        const struct range own = range_of_block(round, block);
        for (size_t k = own.begin; k < own.end; k++) {
            const size_t contact = list ? list[k] : k;
            const uint32_t a = first[contact], b = second[contact];
            if (__builtin_expect(holds_both(holder, a, b, block), 1))
                continue;
            shared += dispute(fixed, holder, a, block) + dispute(fixed, holder, b, block);
        }
    }
    atomic_fetch_add_explicit(&round->shared_ends, shared, memory_order_relaxed);
    return true;
}

/* One between fixed bodies waits for the last round, where any stray of its own must meet it. */
static bool must_wait(const struct round *round, uint32_t a, uint32_t b, size_t block)
{
    const uint8_t *fixed = round->plan->fixed;
    atomic_uchar *holder = round->holder;
    if (fixed[a] && fixed[b])
        return true;
    if ((fixed[a] || holder_of(holder + a) == block) &&
        (fixed[b] || holder_of(holder + b) == block))
        return false;
    hand_to(holder + a, NOBODY);
    hand_to(holder + b, NOBODY);
    return true;
}

__attribute__((always_inline)) static inline void colour_block(struct round *round, size_t block,
                                                               struct keyed *items,
                                                               struct tally *tally, bool is_alone)
{
    const struct plan *plan = round->plan;
    const struct range own = range_of_block(round, block);
    if (sort_by_key(plan, round->list, own, items, round->blocks == 1 ? plan->dispatcher : NULL)) {
        round->has_strays = true;
        return;
    }
    const atomic_uchar *holder = round->holder;
    uint32_t *colours_of = plan->colours_of, *waiting = round->waiting + own.begin, waited = 0;
    uint8_t *mark = plan->mark;
    const size_t ahead = 16;
    for (const struct keyed *item = items, *end = items + (own.end - own.begin); item < end;
         item++) {
        if (item + ahead < end) {
            __builtin_prefetch(colours_of + item[ahead].a, 1);
            __builtin_prefetch(colours_of + item[ahead].b, 1);
            if (!is_alone) {
                __builtin_prefetch(holder + item[ahead].a);
                __builtin_prefetch(holder + item[ahead].b);
            }
            __builtin_prefetch(mark + item[ahead].contact, 1);
        }
        const uint32_t contact = item->contact, a = item->a, b = item->b;
        if ((is_alone || holds_both(holder, a, b, block)) &&
            give_lowest_colour(colours_of + a, colours_of + b, mark + contact, tally))
            continue;
        if (!is_alone && must_wait(round, a, b, block))
            waiting[waited++] = contact;
        else
            give_free_colour(plan, contact, tally);
    }
    round->waited[block] = waited;
}

/* A part begins with the block of its own index, so only as many need room as there are blocks. */
static bool colour_blocks(struct part *part, void *context)
{
    struct round *round = context;
    const size_t index = (size_t)part->share.index;
    for (size_t block = index; block < round->blocks && !round->has_strays;
         block = round->next_block++)
        colour_block(round, block,
                     (struct keyed *)round->plan->sorting_room + 2 * index * round->length,
                     round->tallies + index, false);
    return true;
}

/* False if so many contacts would wait that the blocks would be sorted in vain. */
static bool divide(struct round *round, size_t blocks)
{
    round->blocks = blocks;
    round->length = (round->count + blocks - 1) / blocks;
    round->shared_ends = 0;
    return blocks == 1 ||
           (dispatch_range(round->plan->dispatcher, blocks, 1, claim_bodies, round) &&
            dispatch_range(round->plan->dispatcher, blocks, 1, dispute_bodies, round) &&
            round->shared_ends < round->count / 8);
}

static void withhold_exchanged(const struct round *round)
{
    const struct plan *plan = round->plan;
    for (size_t body = 0; round->blocks == 1 && body <= plan_world(plan); body++)
        hand_to(round->holder + body, 0);
    for (size_t k = 0; k < plan->exchanged->row_count; k++)
        hand_to(round->holder + plan->exchanged->rows[k], NOBODY);
}

static void list_waiting(struct round *round)
{
    size_t count = 0;
    for (size_t block = 0; block < round->blocks; count += round->waited[block++])
        memmove(round->waiting + count, round->waiting + range_of_block(round, block).begin,
                round->waited[block] * sizeof *round->waiting);
    round->list = round->waiting;
    round->count = count;
}

static size_t blocks_for(size_t count, size_t parts)
{
    const size_t most = count / FEWEST_IN_BLOCK, each = count / BLOCK_CONTACTS / parts;
    const size_t blocks = each > 1 ? each * parts : most >= parts ? parts : most > 0 ? most : 1;
    return blocks < NOBODY ? blocks : NOBODY;
}

static bool colour_in_rounds(struct plan *plan, struct round *round, size_t blocks, size_t parts)
{
    for (;;) {
        while (!divide(round, blocks))
            blocks = (blocks + 3) / 4;
        if (!plan_reserve_sorting(plan, round->length * (blocks < parts ? blocks : parts)))
            return false;
        round->next_block = parts;
        if (plan->exchanged)
            withhold_exchanged(round);
        if (blocks > 1)
            dispatch_job(plan->dispatcher, colour_blocks, round);
        else if (plan->exchanged)
            colour_block(round, 0, plan->sorting_room, round->tallies, false);
        else
            colour_block(round, 0, plan->sorting_room, round->tallies, true);
        if (round->has_strays)
            return true;
        const size_t before = round->count;
        list_waiting(round);
        plan->uncoloured = round->count;
        if (blocks == 1)
            return true;
        blocks = 4 * round->count > 3 * before ? 1 : blocks_for(round->count, parts);
    }
}

bool colour_by_keys(struct plan *plan)
{
    const char *const purpose = "the colours";
    const size_t parts = (size_t)dispatcher_parts(plan->dispatcher);
    struct round round = {
        .plan = plan,
        .count = plan->contacts,
        .holder = RESERVE(plan, BUFFER_BODY_SCRATCH, atomic_uchar, plan_world(plan) + 1, purpose),
        .waiting = plan->slot, /* the slots are not needed yet */
        .tallies = RESERVE(plan, BUFFER_BUCKETS, struct tally, parts, purpose)};
    if (!round.holder || !round.tallies || !begin_colouring(plan))
        return false;
    memset(round.tallies, 0, parts * sizeof *round.tallies);
    const bool is_scattered = plan_looks_scattered(plan, (struct range){0, plan->contacts});
    if (!colour_in_rounds(plan, &round, is_scattered ? 1 : blocks_for(round.count, parts), parts))
        return false;
    plan->has_strays |= round.has_strays;
    take_tallies(plan, round.tallies, parts);
    return plan_reserve_sorting(plan, plan->colour_size[OVERFLOW_COLOUR]);
}
