/* Numbers the bodies so that those in contact lie close in memory: breadth first, which makes a
 * packing a stack of thin fronts. From a rank's boundary, they are like the layers of an onion. */
#include "locality.h"
#include "place.h"

#include <string.h>

enum { UNSEEN = 0, FEW = 8, VISIT_AHEAD = 24, FILL_AHEAD = 48 };

/* Neighbours through coloured contacts: body k's are neighbour[first[k]] to before first[k + 1]. */
struct adjacency {
    const struct plan *plan;
    uint32_t *first, *neighbour;
    /* That many contacts of the boundary count too. They come last, and may be passed over. */
    size_t boundary;
};

static uint32_t count_bits(uint32_t x)
{
    /* The baseline instruction set has no popcnt, and the builtin would be a call. */
    x -= (x >> 1) & 0x55555555u;
    x = (x & 0x33333333u) + ((x >> 2) & 0x33333333u);
    return (((x + (x >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24;
}

struct link {
    uint32_t from, to;
};

/* Those of a run of contacts that start in `bodies`. Whether one does is a coin toss. */
static size_t find_links(const struct plan *plan, struct range contacts, struct range bodies,
                         struct link *links)
{
    const uint32_t *first = plan->a, *second = plan->b, lowest = (uint32_t)bodies.begin,
                   count = (uint32_t)(bodies.end - bodies.begin);
    const uint8_t *marks = plan->mark;
    struct link *next = links;
    for (size_t k = contacts.begin; k < contacts.end; k++) {
        const uint32_t a = first[k], b = second[k], mark = marks[k];
        if (__builtin_expect(mark < COLOURS, 1)) {
            *next = (struct link){a, b};
            next += a - lowest < count;
            *next = (struct link){b, a};
            next += b - lowest < count;
        } else if (!is_overflow(mark) && mark < (MARK_A_FIXED | MARK_B_FIXED)) {
            /* A wall leads nowhere, so the body stands in as its own neighbour. */
            next->from = next->to = mark & MARK_A_FIXED ? b : a;
            next += next->from - lowest < count;
        }
    }
    return (size_t)(next - links);
}

/* Each thread reads every contact, and fills the lists of its own bodies. */
static bool fill_lists(struct range bodies, void *context)
{
    enum { RUN = 512 };
    const struct adjacency lists = *(struct adjacency *)context;
    for (size_t begin = 0, contacts = lists.plan->contacts; begin < contacts; begin += RUN) {
        struct link links[2 * RUN + 1];
        const size_t count = find_links(
            lists.plan, (struct range){begin, begin + RUN < contacts ? begin + RUN : contacts},
            bodies, links);
        for (size_t k = 0; k < count; k++) {
            /* Stores that miss are served one at a time, and prefetches many at once. */
            if (k + FILL_AHEAD < count) {
                __builtin_prefetch(
                    lists.neighbour + lists.first[links[k + FILL_AHEAD / 2].from] - 1, 1);
                __builtin_prefetch(lists.first + links[k + FILL_AHEAD].from, 1);
            }
            lists.neighbour[--lists.first[links[k].from]] = links[k].to;
        }
    }
    return true;
}

static bool joins_moving_bodies(const struct plan *plan, uint32_t contact)
{
    return plan->mark[contact] < MARK_A_FIXED;
}

static void count_boundary_links(struct adjacency lists)
{
    const struct plan *plan = lists.plan;
    memset(lists.first, 0, plan->bodies * sizeof *lists.first);
    for (const uint32_t *at = plan->boundary; at < plan->boundary + lists.boundary; at++) {
        if (joins_moving_bodies(plan, *at)) {
            lists.first[plan->a[*at]]++;
            lists.first[plan->b[*at]]++;
        }
    }
}

static void fill_boundary_links(struct adjacency lists)
{
    const struct plan *plan = lists.plan;
    for (size_t k = 0; k < lists.boundary; k++) {
        const uint32_t contact = plan->boundary[k], a = plan->a[contact], b = plan->b[contact];
        if (joins_moving_bodies(plan, contact)) {
            lists.neighbour[--lists.first[a]] = b;
            lists.neighbour[--lists.first[b]] = a;
        }
    }
}

/* Returns a body at the edge, if walls show where that is: fronts from there are the shortest. */
static uint32_t list_neighbours(const struct plan *plan, struct adjacency lists)
{
    uint32_t total = 0, start = 0, start_score = UINT32_MAX;
    if (lists.boundary > 0)
        count_boundary_links(lists);
    for (uint32_t body = 0; body < plan->bodies; body++) {
        uint32_t colours = plan->fixed[body] ? 0 : plan->colours_of[body];
        uint32_t degree = count_bits(colours);
        uint32_t score = degree - 1 + (colours >> (COLOURS - 1) ? 0 : COLOURS);
        if (score < start_score && degree > 0) {
            start_score = score;
            start = body;
        }
        total += degree + (lists.boundary > 0 ? lists.first[body] : 0);
        lists.first[body] = total; /* filled backwards, so it ends at the list's start */
    }
    lists.first[plan->bodies] = total;
    fill_boundary_links(lists);
    const size_t most_threads = 16, threads = (size_t)dispatcher_parts(plan->dispatcher);
    dispatch_range(plan->dispatcher, plan->bodies,
                   plan->bodies / (threads < most_threads ? threads : most_threads) +
                       PIECE_CONTACTS / 8,
                   fill_lists, &lists);
    return start;
}

/* Lists the neighbours of some bodies end to end. Most have few, and copying a fixed number of them
 * spares a branch that would be a coin toss. */
static size_t gather_neighbours(struct adjacency lists, const uint32_t *queue, struct range bodies,
                                size_t tail, uint32_t *found)
{
    size_t count = 0;
    for (size_t k = bodies.begin; k < bodies.end; k++) {
        if (k + VISIT_AHEAD < tail) {
            __builtin_prefetch(lists.first + queue[k + VISIT_AHEAD]);
            __builtin_prefetch(lists.neighbour + lists.first[queue[k + VISIT_AHEAD / 2]]);
        }
        const uint32_t first = lists.first[queue[k]], all = lists.first[queue[k] + 1] - first,
                       degree = all < COLOURS ? all : COLOURS;
        size_t copied = 0;
        do {
            memcpy(found + count + copied, lists.neighbour + first + copied, FEW * sizeof *found);
            copied += FEW;
        } while (copied < degree);
        count += degree;
    }
    return count;
}

/* Appends the bodies connected to the queue's last few, and returns its new length. */
static size_t visit_component(struct plan *plan, struct adjacency lists, uint8_t *seen,
                              uint32_t *queue, struct range starts)
{
    enum { RUN = 32 };
    size_t head = starts.begin, tail = starts.end, bandwidth = plan->bandwidth;
    while (head < tail) {
        uint32_t found[RUN * COLOURS];
        const size_t end = head + RUN < tail ? head + RUN : tail;
        for (size_t k = 0,
                    count = gather_neighbours(lists, queue, (struct range){head, end}, tail, found);
             k < count; k++) {
            queue[tail] = found[k]; /* kept only if it is new */
            tail += seen[found[k]] == UNSEEN;
            seen[found[k]] = 1;
        }
        bandwidth = tail - head > bandwidth ? tail - head : bandwidth;
        head = end;
    }
    plan->bandwidth = bandwidth;
    return tail;
}

struct numbering {
    const uint32_t *order;
    uint32_t *number;
};

static bool number_in_order(struct range places, void *context)
{
    const struct numbering numbering = *(struct numbering *)context;
    for (size_t k = places.begin; k < places.end; k++) {
        if (k + VISIT_AHEAD < places.end)
            __builtin_prefetch(numbering.number + numbering.order[k + VISIT_AHEAD], 1);
        numbering.number[numbering.order[k]] = (uint32_t)k * NUMBER_SCALE;
    }
    return true;
}

static size_t enqueue_if_new(uint8_t *seen, uint32_t *queue, size_t length, uint32_t body)
{
    queue[length] = body;
    length += seen[body] == UNSEEN;
    seen[body] = 1;
    return length;
}

static bool number_breadth_first(struct plan *plan, const struct neighbours *from)
{
    const size_t bodies = plan->bodies;
    const char *purpose = "renumbering the bodies";
    uint32_t *scratch =
        RESERVE(plan, BUFFER_BODY_SCRATCH, uint32_t, bodies + 2 + bodies / 4, purpose);
    uint32_t *neighbour =
        RESERVE(plan, BUFFER_CONTACT_SCRATCH, uint32_t, 2 * plan->contacts + FEW, purpose);
    if (!scratch || !neighbour)
        return false;
    uint32_t *queue = scratch;
    uint8_t *seen = (uint8_t *)(scratch + bodies + 1);
    const size_t boundary = from ? plan->colour_size[OVERFLOW_COLOUR] : 0;
    /* The numbers are not needed yet. */
    const struct adjacency lists = {plan, plan->number, neighbour, boundary};

    memset(seen, UNSEEN, bodies);
    plan->bandwidth = 0;
    const uint32_t edge = list_neighbours(plan, lists);
    size_t length = from ? 0 : enqueue_if_new(seen, queue, 0, edge);
    for (size_t k = 0; from && k < from->row_count; k++)
        length = enqueue_if_new(seen, queue, length, from->rows[k]);
    length = visit_component(plan, lists, seen, queue, (struct range){0, length});
    for (uint32_t body = 0; length < bodies; body++)
        if (seen[body] == UNSEEN)
            length =
                visit_component(plan, lists, seen, queue,
                                (struct range){length, enqueue_if_new(seen, queue, length, body)});
    return dispatch_range(plan->dispatcher, bodies, PIECE_CONTACTS, number_in_order,
                          &(struct numbering){queue, plan->number});
}

static bool boundary_crosses_middle(const struct plan *plan)
{
    bool crosses = false;
    for (size_t k = 0; k < plan->exchanged->row_count; k++)
        crosses |= plan->exchanged->rows[k] - plan->bodies / 4 < plan->bodies / 2;
    return crosses;
}

bool plan_number(struct plan *plan, struct locality locality)
{
    const uint32_t bodies = (uint32_t)plan->bodies;
    uint32_t *number = plan->number =
        RESERVE(plan, BUFFER_NUMBER, uint32_t, plan_world(plan) + 1, "the bodies' numbers");
    if (!number || (locality.is_measured && !plan_measure_locality(plan)))
        return false;
    number[plan_world(plan)] = (uint32_t)plan_void(plan) * NUMBER_SCALE;
    plan->renumbered =
        locality.is_measured && (plan->bandwidth > locality.widest_band ||
                                 (locality.moves_boundary && boundary_crosses_middle(plan)));
    if (plan->renumbered &&
        !number_breadth_first(plan, locality.starts_at_boundary ? plan->exchanged : NULL))
        return false;
    if (!plan->renumbered)
        for (uint32_t body = 0; body < bodies; body++)
            number[body] = body * NUMBER_SCALE;
    repeat_last(number, bodies);
    return true;
}
