/* The colours that greedy gives in the order of the keys, without a sort of the whole set.
 *
 * Any order gives those colours if each body meets its contacts by their keys (Jones and
 * Plassmann). So each block of the caller's contacts is sorted and coloured alone, in cache and on
 * any thread. A contact waits if one of its bodies is shared with another block, or has an earlier
 * contact that waits. Those that wait are the next round's set, until one block takes them all. */
#include "buffers.h"
#include "colours.h"
#include "keys.h"

#include <string.h>

enum { BLOCK_CONTACTS = 65536, FEWEST_IN_BLOCK = 4096, NOBODY = UINT16_MAX };

struct round {
    const struct plan *plan;
    const uint32_t *list; /* null for all the contacts */
    size_t count, blocks, length;
    atomic_ushort *holder;      /* of each body: the one block that may colour it, or NOBODY */
    uint32_t *waiting, *waited; /* each block's list, where its own contacts began, and its count */
    struct tally *tallies;      /* of each part */
    atomic_size_t next_block, shared_ends;
    atomic_bool has_strays;
};

static struct range range_of_block(const struct round *round, size_t block)
{
    const size_t begin = block * round->length, end = begin + round->length;
    return (struct range){begin < round->count ? begin : round->count,
                          end < round->count ? end : round->count};
}

static inline unsigned holder_of(const atomic_ushort *holder)
{
    return atomic_load_explicit(holder, memory_order_relaxed);
}

static inline void hand_to(atomic_ushort *holder, size_t block)
{
    atomic_store_explicit(holder, (unsigned short)block, memory_order_relaxed);
}

/* Each body goes to any one of the blocks that touch it, */
static bool claim_bodies(struct range blocks, void *context)
{
    const struct round *round = context;
    const uint32_t *a = round->plan->a, *b = round->plan->b, *list = round->list;
    atomic_ushort *holder = round->holder;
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

/* and any other then takes it away. */
static bool dispute_bodies(struct range blocks, void *context)
{
    struct round *round = context;
    const uint32_t *first = round->plan->a, *second = round->plan->b, *list = round->list;
    const uint8_t *fixed = round->plan->fixed;
    atomic_ushort *holder = round->holder;
    size_t shared = 0;
    for (size_t block = blocks.begin; block < blocks.end; block++) {
        const struct range own = range_of_block(round, block);
        for (size_t k = own.begin; k < own.end; k++) {
            const size_t contact = list ? list[k] : k;
            const uint32_t ends[] = {first[contact], second[contact]};
            for (size_t side = 0; side < 2; side++) {
                if (__builtin_expect(holder_of(holder + ends[side]) == block, 1) ||
                    fixed[ends[side]])
                    continue;
                hand_to(holder + ends[side], NOBODY);
                shared++;
            }
        }
    }
    atomic_fetch_add_explicit(&round->shared_ends, shared, memory_order_relaxed);
    return true;
}

/* One between fixed bodies waits for the last round, where any stray of its own must meet it. */
static bool must_wait(const struct round *round, uint32_t a, uint32_t b, size_t block)
{
    const uint8_t *fixed = round->plan->fixed;
    atomic_ushort *holder = round->holder;
    if (fixed[a] && fixed[b])
        return true;
    if ((fixed[a] || holder_of(holder + a) == block) &&
        (fixed[b] || holder_of(holder + b) == block))
        return false;
    hand_to(holder + a, NOBODY);
    hand_to(holder + b, NOBODY);
    return true;
}

__attribute__((always_inline)) static inline void
colour_block(struct round *round, size_t block, keyed *room, struct tally *tally, bool is_alone)
{
    const struct plan *plan = round->plan;
    const struct range own = range_of_block(round, block);
    bool has_strays = false;
    const keyed *items = sort_by_key(plan, round->list, own, room, &has_strays);
    if (has_strays) {
        round->has_strays = true;
        return;
    }
    const uint32_t *first = plan->a, *second = plan->b;
    const atomic_ushort *holder = round->holder;
    uint32_t *colours_of = plan->colours_of, *waiting = round->waiting + own.begin, waited = 0;
    uint8_t *mark = plan->mark;
    /* The look-ups have a loop of their own, so that many of them can miss the cache at once. */
    enum { RUN = 128 };
    for (size_t begin = 0, count = own.end - own.begin; begin < count; begin += RUN) {
        const size_t length = count - begin < RUN ? count - begin : RUN;
        struct ends ends[RUN];
        for (size_t k = 0; k < length; k++) {
            const uint32_t contact = (uint32_t)items[begin + k];
            ends[k] = (struct ends){first[contact], second[contact]};
        }
        for (size_t k = 0; k < length; k++) {
            const uint32_t contact = (uint32_t)items[begin + k], a = ends[k].a, b = ends[k].b;
            const bool is_held = is_alone || ((holder_of(holder + a) ^ block) |
                                              (holder_of(holder + b) ^ block)) == 0;
            if (is_held &&
                give_lowest_colour(colours_of + a, colours_of + b, mark + contact, tally))
                continue;
            if (!is_alone && must_wait(round, a, b, block))
                waiting[waited++] = contact;
            else
                give_free_colour(plan, contact, tally);
        }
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
        colour_block(round, block, round->plan->sorting_room + 2 * index * round->length,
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
            round->shared_ends < round->count / 4);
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
    return each > 1 ? each * parts : most >= parts ? parts : most > 0 ? most : 1;
}

bool colour_by_keys(struct plan *plan)
{
    const char *const purpose = "the colours";
    const size_t parts = (size_t)dispatcher_parts(plan->dispatcher);
    size_t blocks = blocks_for(plan->contacts, parts);
    struct round round = {
        .plan = plan,
        .count = plan->contacts,
        .holder = RESERVE(plan, BUFFER_BODY_SCRATCH, atomic_ushort, plan_world(plan) + 1, purpose),
        .waiting = plan->slot, /* the slots are not needed yet */
        .waited = RESERVE(plan, BUFFER_CONTACT_SCRATCH, uint32_t, blocks, purpose),
        .tallies = RESERVE(plan, BUFFER_BUCKETS, struct tally, parts, purpose)};
    if (!round.holder || !round.waited || !round.tallies || !begin_colouring(plan))
        return false;
    memset(round.tallies, 0, parts * sizeof *round.tallies);
    while (!round.has_strays) {
        while (!divide(&round, blocks))
            blocks = blocks > parts ? parts : 1;
        if (blocks == 1) {
            colour_block(&round, 0, plan->sorting_room, round.tallies, true);
            break;
        }
        round.next_block = parts;
        dispatch_job(plan->dispatcher, colour_blocks, &round);
        if (round.has_strays)
            break;
        const size_t before = round.count;
        list_waiting(&round);
        blocks = 4 * round.count > 3 * before ? 1 : blocks_for(round.count, parts);
    }
    plan->has_strays |= round.has_strays;
    add_tallies(plan, round.tallies, parts);
    return true;
}
