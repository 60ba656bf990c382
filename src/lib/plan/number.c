/* Numbers the bodies so that those in contact lie close in memory: breadth first, which makes a
 * packing a stack of thin fronts. */
#include "buffers.h"

#include <string.h>

enum { UNSEEN = 0, VISIT_AHEAD = 16, FILL_AHEAD = 32 };

/* A square packing in rows has a bandwidth near the root of its size. */
bool plan_is_banded(const struct plan *plan)
{
    const uint64_t slack = 8;
    return (uint64_t)plan->bandwidth * plan->bandwidth <= slack * slack * plan->bodies;
}

/* Neighbours through coloured contacts: body k's are neighbour[first[k]] to before first[k + 1]. */
struct adjacency {
    uint32_t *first, *neighbour;
};

static uint32_t count_bits(uint32_t x)
{
    /* The baseline instruction set has no popcnt, and the builtin would be a call. */
    x -= (x >> 1) & 0x55555555u;
    x = (x & 0x33333333u) + ((x >> 2) & 0x33333333u);
    return (((x + (x >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24;
}

/* Returns a body at the edge, if walls show where that is: fronts from there are the shortest. */
static uint32_t list_neighbours(const struct plan *plan, struct adjacency lists)
{
    uint32_t total = 0, start = 0, start_score = UINT32_MAX;
    for (uint32_t body = 0; body < plan->bodies; body++) {
        uint32_t colours = plan->fixed[body] ? 0 : plan->colours_of[body];
        uint32_t degree = count_bits(colours);
        uint32_t score = degree - 1 + (colours >> (COLOURS - 1) ? 0 : COLOURS);
        if (score < start_score && degree > 0) {
            start_score = score;
            start = body;
        }
        total += degree;
        lists.first[body] = total; /* filled backwards, so it ends at the list's start */
    }
    lists.first[plan->bodies] = total;

    const uint32_t *first = plan->a, *second = plan->b;
    const uint8_t *marks = plan->mark;
    for (size_t k = 0, contacts = plan->contacts; k < contacts; k++) {
        /* Stores that miss are served one at a time, and prefetches many at once. */
        if (k + FILL_AHEAD < contacts) {
            __builtin_prefetch(lists.neighbour + lists.first[first[k + FILL_AHEAD / 2]], 1);
            __builtin_prefetch(lists.neighbour + lists.first[second[k + FILL_AHEAD / 2]], 1);
            __builtin_prefetch(lists.first + first[k + FILL_AHEAD], 1);
            __builtin_prefetch(lists.first + second[k + FILL_AHEAD], 1);
        }
        uint32_t a = first[k], b = second[k], mark = marks[k];
        if (mark < COLOURS) {
            lists.neighbour[--lists.first[a]] = b;
            lists.neighbour[--lists.first[b]] = a;
        } else if ((mark & MARK_COLOUR) != OVERFLOW_COLOUR) {
            /* A wall leads nowhere, so the body stands in as its own neighbour. */
            if (!(mark & MARK_A_FIXED))
                lists.neighbour[--lists.first[a]] = a;
            if (!(mark & MARK_B_FIXED))
                lists.neighbour[--lists.first[b]] = b;
        }
    }
    return start;
}

/* Appends the bodies connected to `start` to the queue, and returns its new length. */
static size_t visit_component(struct plan *plan, struct adjacency lists, uint8_t *seen,
                              uint32_t *queue, size_t head, uint32_t start)
{
    size_t tail = head, bandwidth = plan->bandwidth;
    queue[tail++] = start;
    seen[start] = 1;
    for (; head < tail; head++) {
        if (head + VISIT_AHEAD < tail) {
            __builtin_prefetch(lists.first + queue[head + VISIT_AHEAD]);
            __builtin_prefetch(lists.neighbour + lists.first[queue[head + VISIT_AHEAD / 2]]);
        }
        uint32_t body = queue[head];
        for (uint32_t k = lists.first[body], end = lists.first[body + 1]; k < end; k++) {
            uint32_t neighbour = lists.neighbour[k];
            queue[tail] =
                neighbour; /* kept only if it is new: a branch here would be a coin toss */
            tail += seen[neighbour] == UNSEEN;
            seen[neighbour] = 1;
        }
        bandwidth = tail - head > bandwidth ? tail - head : bandwidth;
    }
    plan->bandwidth = bandwidth;
    return tail;
}

static bool number_breadth_first(struct plan *plan)
{
    const size_t bodies = plan->bodies;
    const char *purpose = "renumbering the bodies";
    uint32_t *scratch =
        RESERVE(plan, BUFFER_BODY_SCRATCH, uint32_t, bodies + 2 + bodies / 4, purpose);
    uint32_t *neighbour =
        RESERVE(plan, BUFFER_CONTACT_SCRATCH, uint32_t, 2 * plan->contacts, purpose);
    if (!scratch || !neighbour)
        return false;
    uint32_t *queue = scratch;
    uint8_t *seen = (uint8_t *)(scratch + bodies + 1);
    struct adjacency lists = {plan->number, neighbour}; /* the numbers are not needed yet */

    memset(seen, UNSEEN, bodies);
    plan->bandwidth = 0;
    size_t length = visit_component(plan, lists, seen, queue, 0, list_neighbours(plan, lists));
    for (uint32_t body = 0; length < bodies; body++)
        if (seen[body] == UNSEEN)
            length = visit_component(plan, lists, seen, queue, length, body);
    for (size_t k = 0; k < bodies; k++)
        plan->number[queue[k]] = (uint32_t)k * NUMBER_SCALE;
    return true;
}

bool plan_number(struct plan *plan, bool may_renumber)
{
    const uint32_t bodies = (uint32_t)plan->bodies;
    uint32_t *number = plan->number =
        RESERVE(plan, BUFFER_NUMBER, uint32_t, plan_world(plan) + 1, "the bodies' numbers");
    if (!number)
        return false;
    number[plan_world(plan)] = (uint32_t)plan_void(plan) * NUMBER_SCALE;
    plan->renumbered = may_renumber && !plan_is_banded(plan);
    if (plan->renumbered && !number_breadth_first(plan))
        return false;
    if (!plan->renumbered)
        for (uint32_t body = 0; body < bodies; body++)
            number[body] = body * NUMBER_SCALE;
    repeat_last(number, bodies);
    return true;
}
