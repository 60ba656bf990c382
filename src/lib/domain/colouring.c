/* A contact takes its colour once it is the earliest that lacks one on both its bodies (Jones and
 * Plassmann). In each round a rank colours all that it can, and then tells its neighbours which of
 * its contacts is now the earliest on each body that they share. */
#include "colouring.h"

#include "lib/plan/colours.h"
#include "lib/plan/keys.h"
#include "lib/plan/place.h"

#include <stdlib.h>

enum { NOT_YET_TOLD = -2, NONE = -1 }; /* in place of an entry of `waiting` */

/* Keys have 32 bits, so this follows them all. */
static const struct whole_key no_key = {UINT64_MAX, 0, 0};

struct progress {
    struct whole_key earliest;
    uint32_t place; /* in the neighbour's rows */
    uint32_t colours, levels;
    uint32_t unused;
};

struct link {
    struct whole_key earliest; /* on that neighbour */
    int32_t told;              /* this rank's earliest contact, as the neighbour knows it */
};

struct waiting {
    uint32_t key, contact;
    struct ends ends;         /* those that move */
    int32_t after_a, after_b; /* the next on each */
};

struct body {
    int32_t earliest; /* that waits on this rank */
    uint32_t
        foreign;     /* the least key that waits on a neighbour, or the largest that there can be */
    uint32_t levels; /* of the overflow, so far */
};

struct rounds {
    struct plan *plan;
    struct ranks *ranks;
    const struct sharing *sharing;
    struct overflow_levels *overflow;
    struct waiting *waiting; /* in the order of the contacts, so that neighbours lie close */
    struct body *bodies;
    struct link *links;
    struct progress *out, *in;
    size_t queued;
    struct tally tally;
};

/* A wall holds nothing up, so its contact's other body stands in for it. */
static struct ends moving_ends(const struct plan *plan, uint32_t contact)
{
    const uint32_t a = plan->a[contact], b = plan->b[contact];
    return (struct ends){plan->fixed[a] ? b : a, plan->fixed[b] ? a : b};
}

static void give_level(const struct rounds *rounds, uint32_t contact)
{
    const struct ends ends = moving_ends(rounds->plan, contact);
    struct body *a = rounds->bodies + ends.a, *b = rounds->bodies + ends.b;
    struct overflow_levels *overflow = rounds->overflow;
    const uint32_t level = a->levels > b->levels ? a->levels : b->levels;
    a->levels = b->levels = level + 1;
    overflow->each[overflow->count++] = (struct levelled){level, contact};
    overflow->levels = level < overflow->levels ? overflow->levels : level + 1;
}

/* On each body, those that have their colours come before those that lack them. */
static void level_coloured(const struct rounds *rounds)
{
    const struct plan *plan = rounds->plan;
    const size_t count = plan->colour_size[OVERFLOW_COLOUR];
    if (count == 0)
        return;
    uint32_t *list = plan->slot + plan->uncoloured;
    for (size_t k = 0; k < plan->uncoloured; k++)
        plan->mark[plan->slot[k]] = 0;
    for (size_t k = 0, found = 0; found < count; k++)
        if (is_overflow(plan->mark[k]))
            list[found++] = (uint32_t)k;
    plan_sort_contacts(plan, list, count);
    for (size_t k = 0; k < count; k++)
        give_level(rounds, list[k]);
}

static bool loses_tie(const struct rounds *rounds, uint32_t contact, uint32_t body)
{
    EACH_LINK(link, rounds->sharing, body)
    if (!key_precedes(plan_key_of(rounds->plan, contact), rounds->links[link].earliest))
        return true;
    return false;
}

static inline bool is_ready(const struct rounds *rounds, int32_t entry)
{
    if (entry == NONE)
        return false;
    const struct waiting *item = rounds->waiting + entry;
    const struct body *a = rounds->bodies + item->ends.a, *b = rounds->bodies + item->ends.b;
    const uint32_t foreign = a->foreign < b->foreign ? a->foreign : b->foreign;
    return ((a->earliest == entry) & (b->earliest == entry) & (item->key <= foreign)) &&
           (item->key < foreign || !(loses_tie(rounds, item->contact, item->ends.a) ||
                                     loses_tie(rounds, item->contact, item->ends.b)));
}

/* The plan's `slot` is a queue of those that are ready. Each joins it once, for only one event ends
 * its wait. */
static inline void offer(struct rounds *rounds, int32_t entry)
{
    if (is_ready(rounds, entry))
        rounds->plan->slot[rounds->queued++] = (uint32_t)entry;
}

/* A round's few contacts lie all over the boundary, so nearly each step would miss the cache.
 * Unless this is inlined, GCC finds that it does nothing. */
__attribute__((always_inline)) static inline void prefetch_followers(const struct rounds *rounds,
                                                                     size_t place)
{
    const size_t ahead = 6;
    const uint32_t *queue = rounds->plan->slot + place;
    if (place + 2 * ahead >= rounds->queued)
        return;
    const struct waiting *later = rounds->waiting + queue[2 * ahead],
                         *soon = rounds->waiting + queue[ahead];
    __builtin_prefetch(rounds->plan->colours_of + later->ends.a, 1);
    __builtin_prefetch(rounds->plan->colours_of + later->ends.b, 1);
    for (size_t end = 0; end < 2; end++) {
        const int32_t far = end ? later->after_b : later->after_a,
                      near = end ? soon->after_b : soon->after_a;
        const struct ends ends = (near == NONE ? soon : rounds->waiting + near)->ends;
        __builtin_prefetch(far == NONE ? later : rounds->waiting + far);
        __builtin_prefetch(rounds->bodies + ends.a, 1);
        __builtin_prefetch(rounds->bodies + ends.b, 1);
    }
}

static void colour_those_ready(struct rounds *rounds)
{
    struct plan *plan = rounds->plan;
    for (size_t place = 0; place < rounds->queued; place++) {
        prefetch_followers(rounds, place);
        const struct waiting item = rounds->waiting[plan->slot[place]];
        if (item.ends.a == item.ends.b ||
            !give_lowest_colour(plan->colours_of + item.ends.a, plan->colours_of + item.ends.b,
                                plan->mark + item.contact, &rounds->tally)) {
            give_free_colour(plan, item.contact, &rounds->tally);
            if (is_overflow(plan->mark[item.contact]))
                give_level(rounds, item.contact);
        }
        rounds->bodies[item.ends.a].earliest = item.after_a;
        rounds->bodies[item.ends.b].earliest = item.after_b;
        offer(rounds, item.after_a);
        if (item.after_b != item.after_a)
            offer(rounds, item.after_b);
    }
    plan->uncoloured -= rounds->queued;
    rounds->queued = 0;
}

/* Which of 64 contacts wait, and how many do before them. */
struct word {
    uint64_t bits;
    uint32_t before;
};

/* Changes the plan's list of contacts into one of their entries. */
static bool list_waiting(const struct rounds *rounds)
{
    const struct plan *plan = rounds->plan;
    const size_t count = plan->contacts / 64 + 1;
    struct word *words = ranks_allocate(rounds->ranks, count * sizeof *words);
    if (!words)
        return false;
    uint32_t *list = plan->slot, entry = 0;
    memset(words, 0, count * sizeof *words);
    for (size_t k = 0; k < plan->uncoloured; k++)
        words[list[k] / 64].bits |= (uint64_t)1 << list[k] % 64;
    for (uint32_t k = 0; k < count; k++) {
        words[k].before = entry;
        for (uint64_t bits = words[k].bits; bits; bits &= bits - 1) {
            const uint32_t contact = 64 * k + (uint32_t)__builtin_ctzll(bits);
            rounds->waiting[entry++] =
                (struct waiting){(uint32_t)plan_key_of(plan, contact).key, contact,
                                 moving_ends(plan, contact), NONE, NONE};
        }
    }
    for (size_t k = 0; k < plan->uncoloured; k++) {
        const struct word word = words[list[k] / 64];
        list[k] =
            word.before + (uint32_t)__builtin_popcountll(word.bits << 1 << (63 - list[k] % 64));
    }
    free(words);
    return true;
}

/* One between two walls waits for nothing. Any other follows a contact on an exchanged body, so
 * only a neighbour's news can start its turn. */
static void queue_on_bodies(struct rounds *rounds)
{
    const size_t ahead = 16;
    struct plan *plan = rounds->plan;
    const uint32_t *entries = plan->slot;
    for (size_t k = plan->uncoloured; k-- > 0;) {
        if (k >= 2 * ahead) {
            const struct ends soon = rounds->waiting[entries[k - ahead]].ends;
            __builtin_prefetch(rounds->waiting + entries[k - 2 * ahead], 1);
            __builtin_prefetch(rounds->bodies + soon.a, 1);
            __builtin_prefetch(rounds->bodies + soon.b, 1);
        }
        struct waiting *item = rounds->waiting + entries[k];
        if (plan->fixed[item->ends.a]) {
            give_free_colour(plan, item->contact, &rounds->tally);
            plan->uncoloured--;
            continue;
        }
        struct body *a = rounds->bodies + item->ends.a, *b = rounds->bodies + item->ends.b;
        item->after_a = a->earliest;
        item->after_b = b->earliest;
        a->earliest = b->earliest = (int32_t)entries[k];
    }
}

/* Returns the bytes of those that have changed. */
static size_t list_progress(const struct rounds *rounds, const struct neighbour *neighbour)
{
    struct progress *first = rounds->out + neighbour->begin, *next = first;
    for (size_t link = neighbour->begin; link < neighbour->end; link++) {
        const uint32_t row = rounds->sharing->moving.rows[link];
        const struct body body = rounds->bodies[row];
        const int32_t earliest = body.earliest;
        if (earliest == rounds->links[link].told)
            continue;
        rounds->links[link].told = earliest;
        *next++ = (struct progress){
            earliest == NONE ? no_key
                             : plan_key_of(rounds->plan, rounds->waiting[earliest].contact),
            (uint32_t)(link - neighbour->begin), rounds->plan->colours_of[row], body.levels, 0};
    }
    return (size_t)(next - first) * sizeof *first;
}

static void take_progress(struct rounds *rounds, const struct neighbour *neighbour, size_t bytes)
{
    const struct progress *news = rounds->in + neighbour->begin;
    for (const struct progress *end = news + bytes / sizeof *end; news < end; news++) {
        const size_t link = neighbour->begin + news->place,
                     row = rounds->sharing->moving.rows[link];
        rounds->links[link].earliest = news->earliest;
        rounds->plan->colours_of[row] |= news->colours;
        struct body *body = rounds->bodies + row;
        body->levels = body->levels > news->levels ? body->levels : news->levels;
        body->foreign = UINT32_MAX;
        EACH_LINK(other, rounds->sharing, row)
        if (rounds->links[other].earliest.key < body->foreign)
            body->foreign = (uint32_t)rounds->links[other].earliest.key;
        offer(rounds, body->earliest);
    }
}

static void exchange_progress(struct rounds *rounds)
{
    const struct neighbours *neighbours = &rounds->sharing->moving;
    struct ranks *ranks = rounds->ranks;
    for (size_t k = 0; k < neighbours->count; k++) {
        const struct neighbour *each = &neighbours->each[k];
        ranks->out[k] =
            (struct message){each->rank, list_progress(rounds, each), rounds->out + each->begin};
        ranks->in[k] = (struct message){each->rank, (each->end - each->begin) * sizeof *rounds->in,
                                        rounds->in + each->begin};
    }
    ranks_exchange(ranks, ranks->out, neighbours->count, ranks->in, neighbours->count);
    for (size_t k = 0; k < neighbours->count; k++)
        take_progress(rounds, &neighbours->each[k], ranks->in[k].bytes);
}

static bool run_rounds(struct rounds *rounds)
{
    struct plan *plan = rounds->plan;
    for (size_t body = 0; body < plan->bodies; body++)
        rounds->bodies[body] = (struct body){NONE, UINT32_MAX, 0};
    for (size_t link = 0; link < rounds->sharing->moving.row_count; link++) {
        rounds->links[link] = (struct link){{0, 0, 0}, NOT_YET_TOLD};
        rounds->bodies[rounds->sharing->moving.rows[link]].foreign = 0;
    }
    level_coloured(rounds);
    if (!list_waiting(rounds))
        return false;
    queue_on_bodies(rounds);
    enum { WAITING, LEVELS, MEASURES };
    double most[MEASURES];
    do {
        colour_those_ready(rounds);
        most[WAITING] = (double)plan->uncoloured;
        most[LEVELS] = (double)rounds->overflow->levels;
        if (!ranks_most(rounds->ranks, most, MEASURES))
            return false;
        exchange_progress(rounds);
    } while (most[WAITING] > 0);
    rounds->overflow->levels = (size_t)most[LEVELS];
    add_tallies(plan, &rounds->tally, 1);
    return true;
}

bool colour_across_ranks(struct plan *plan, struct ranks *ranks, const struct sharing *sharing,
                         struct overflow_levels *overflow)
{
    const size_t links = sharing->moving.row_count,
                 most = plan->colour_size[OVERFLOW_COLOUR] + plan->uncoloured;
    *overflow =
        (struct overflow_levels){ranks_allocate(ranks, most * sizeof *overflow->each), 0, 0};
    struct rounds rounds = {plan,
                            ranks,
                            sharing,
                            overflow,
                            ranks_allocate(ranks, plan->uncoloured * sizeof *rounds.waiting),
                            ranks_allocate(ranks, (plan_world(plan) + 1) * sizeof *rounds.bodies),
                            ranks_allocate(ranks, links * sizeof *rounds.links),
                            ranks_allocate(ranks, links * sizeof *rounds.out),
                            ranks_allocate(ranks, links * sizeof *rounds.in),
                            0,
                            {.fixed_ends = 0}};
    const bool good = overflow->each && rounds.waiting && rounds.bodies && rounds.links &&
                      rounds.out && rounds.in && run_rounds(&rounds);
    free(rounds.waiting);
    free(rounds.bodies);
    free(rounds.links);
    free(rounds.out);
    free(rounds.in);
    return good;
}
