/* The greedy orderings: each contact in turn takes the lowest colour that its bodies have free. */
#include "buffers.h"
#include "ordering.h"

#include <string.h>

/* What one run of contacts adds to the plan. */
struct tally {
    _Alignas(CACHE_LINE) uint32_t size[COLOURS + 1];
    uint32_t fixed_ends, wall_colours;
    struct span bodies;
};

/* Walls take the highest colour, so that they have the last word in a sweep. */
static uint8_t mark_rare_contact(const struct plan *plan, uint32_t a, uint32_t b,
                                 struct tally *tally)
{
    const bool a_fixed = plan->fixed[a], b_fixed = plan->fixed[b];
    const unsigned flags = (a_fixed ? MARK_A_FIXED : 0) | (b_fixed ? MARK_B_FIXED : 0);
    const uint32_t vacant =
        ~((a_fixed ? 0 : plan->colours_of[a]) | (b_fixed ? 0 : plan->colours_of[b]));
    tally->fixed_ends += (uint32_t)a_fixed + b_fixed;
    if (vacant == 0)
        return (uint8_t)(OVERFLOW_COLOUR | flags);
    const unsigned colour = COLOURS - 1 - (unsigned)__builtin_clz(vacant);
    tally->wall_colours |= 1u << colour;
    if (!a_fixed)
        plan->colours_of[a] |= 1u << colour;
    if (!b_fixed)
        plan->colours_of[b] |= 1u << colour;
    return (uint8_t)(colour | flags);
}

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
        const uint32_t a = first[k], b = second[k], on_a = colours_of[a], on_b = colours_of[b];
        const uint32_t vacant = ~(on_a | on_b);
        if (__builtin_expect(vacant == 0, 0)) {
            mark[k] = mark_rare_contact(plan, a, b, tally);
            tally->size[mark[k] & MARK_COLOUR]++;
            continue;
        }
        const uint32_t lowest = vacant & -vacant, colour = (uint32_t)__builtin_ctz(vacant);
        colours_of[a] = on_a | lowest;
        colours_of[b] = on_b | lowest;
        mark[k] = (uint8_t)colour;
        tally->size[colour]++;
    }
}

/* A few contacts show whether the bodies lie too far apart for the cache. */
static void colour_contacts(const struct plan *plan, struct range run, struct tally *tally)
{
    const uint32_t near = 1 << 14, samples = 16, ahead = 16;
    size_t jumps = 0;
    for (size_t k = run.begin + 1; plan->bodies > near && k < run.end;
         k += (run.end - run.begin) / samples + 1)
        jumps += plan->a[k] - plan->a[k - 1] + near > 2 * near;
    if (jumps > samples / 4)
        colour_run(plan, run, tally, ahead);
    else
        colour_run(plan, run, tally, 0);
}

/* A fixed body looks full, so one test sends both walls and the overflow off the fast path. */
static bool clear_colours(struct range bodies, void *context)
{
    const struct plan *plan = context;
    const uint8_t *fixed = plan->fixed;
    uint32_t *colours_of = plan->colours_of;
    for (size_t body = bodies.begin; body < bodies.end; body++)
        colours_of[body] = fixed[body] ? UINT32_MAX : 0;
    return true;
}

static bool begin_colouring(struct plan *plan)
{
    plan->mark = RESERVE(plan, BUFFER_MARK, uint8_t, plan->contacts, "the colours");
    plan->colours_of =
        RESERVE(plan, BUFFER_COLOURS_OF, uint32_t, plan_world(plan) + 1, "the colours");
    if (!plan->mark || !plan->colours_of)
        return false;
    plan->colours_of[plan_world(plan)] = UINT32_MAX;
    return clear_colours((struct range){0, plan->bodies}, plan);
}

static void add_up(struct plan *plan, const struct tally *tallies, size_t count)
{
    plan->fixed_ends = plan->colours = plan->wall_colours = 0;
    memset(plan->colour_size, 0, sizeof plan->colour_size);
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        plan->wall_colours |= tally->wall_colours;
        plan->fixed_ends += tally->fixed_ends;
        for (size_t colour = 0; colour <= COLOURS; colour++)
            plan->colour_size[colour] += tally->size[colour];
    }
    for (size_t colour = 0; colour < COLOURS; colour++)
        plan->colours += plan->colour_size[colour] > 0;
}

bool colour_greedily(struct plan *plan)
{
    struct tally tally = {.fixed_ends = 0};
    if (!begin_colouring(plan))
        return false;
    colour_contacts(plan, (struct range){0, plan->contacts}, &tally);
    add_up(plan, &tally, 1);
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
    add_up(plan, blocks.tallies, count);
    return true;
}
