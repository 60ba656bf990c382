/* The greedy orderings: each contact in turn takes the lowest colour that its bodies have free. */
#include "buffers.h"
#include "colours.h"

#include <string.h>

static inline void colour_run(const struct plan *plan, struct range run, struct tally *tally,
                              size_t ahead)
{
    const uint32_t *first = plan->a, *second = plan->b;
    uint32_t *colours_of = plan->colours_of;
    uint8_t *mark = plan->mark;
    for (size_t k = run.begin; k < run.end; k++) {
        if (ahead > 0 && k + ahead < run.end) {
            __builtin_prefetch(colours_of + first[k + ahead], 1);
            __builtin_prefetch(colours_of + second[k + ahead], 1);
        }
        if (!give_lowest_colour(colours_of + first[k], colours_of + second[k], mark + k, tally))
            give_free_colour(plan, k, tally);
    }
}

static void colour_contacts(const struct plan *plan, struct range run, struct tally *tally)
{
    const size_t ahead = 16;
    if (plan_looks_scattered(plan, run))
        colour_run(plan, run, tally, ahead);
    else
        colour_run(plan, run, tally, 0);
}

bool colour_greedily(struct plan *plan)
{
    struct tally tally = {.fixed_ends = 0};
    if (!begin_colouring(plan))
        return false;
    colour_contacts(plan, (struct range){0, plan->contacts}, &tally);
    take_tallies(plan, &tally, 1);
    return true;
}

struct red_black {
    const struct plan *plan;
    struct tally *tallies;
    size_t length, parity;
};

static struct range contacts_of_block(const struct red_black *blocks, size_t block)
{
    const size_t end = (block + 1) * blocks->length;
    return (struct range){block * blocks->length,
                          end < blocks->plan->contacts ? end : blocks->plan->contacts};
}

static bool measure_blocks(struct range range, void *context)
{
    const struct red_black *blocks = context;
    const uint32_t *ends[] = {blocks->plan->a, blocks->plan->b};
    const uint8_t *fixed = blocks->plan->fixed;
    for (size_t block = range.begin; block < range.end; block++) {
        const struct range own = contacts_of_block(blocks, block);
        uint32_t low = UINT32_MAX, high = 0;
        for (size_t side = 0; side < 2; side++) {
            for (size_t k = own.begin; k < own.end; k++) {
                const uint32_t body = ends[side][k];
                low = __builtin_expect(body < low, 0) && !fixed[body] ? body : low;
                high = body > high && !fixed[body] ? body : high;
            }
        }
        blocks->tallies[block].bodies = (struct span){low, high + 1};
    }
    return true;
}

static bool colour_blocks(struct range range, void *context)
{
    const struct red_black *blocks = context;
    for (size_t block = 2 * range.begin + blocks->parity; block < 2 * range.end; block += 2)
        colour_contacts(blocks->plan, contacts_of_block(blocks, block), &blocks->tallies[block]);
    return true;
}

/* The even blocks, then the odd ones. Those of one parity run at once if their bodies lie apart,
 * which gives what one thread would. */
bool colour_red_black(struct plan *plan)
{
    struct red_black blocks = {.plan = plan, .length = 4096};
    while (blocks.length * blocks.length < 256 * plan->contacts)
        blocks.length *= 2;
    const size_t count = (plan->contacts + blocks.length - 1) / blocks.length;
    blocks.tallies = RESERVE(plan, BUFFER_BUCKETS, struct tally, count, "the colours");
    if (!blocks.tallies || !begin_colouring(plan))
        return false;
    memset(blocks.tallies, 0, count * sizeof *blocks.tallies);
    bool apart = dispatcher_parts(plan->dispatcher) > 1 &&
                 dispatch_range(plan->dispatcher, count, 1, measure_blocks, &blocks);
    uint32_t reached[2] = {0, 0};
    for (size_t block = 0; block < count && apart; block++) {
        const struct span bodies = blocks.tallies[block].bodies;
        apart = bodies.begin >= reached[block % 2];
        reached[block % 2] = bodies.end > reached[block % 2] ? bodies.end : reached[block % 2];
    }
    for (; blocks.parity < 2; blocks.parity++)
        dispatch_range(plan->dispatcher, (count + 1 - blocks.parity) / 2, apart ? 1 : count,
                       colour_blocks, &blocks);
    take_tallies(plan, blocks.tallies, count);
    return true;
}
