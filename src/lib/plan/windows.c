#include "windows.h"

#include "place.h"

#include <string.h>

/* True if the windows come out little wider than sorting would make them. */
static bool cut_in_input_order(const struct plan *plan, struct windows *windows)
{
    const size_t spans = (plan->contacts + SPAN_CONTACTS - 1) / SPAN_CONTACTS,
                 count = windows->count;
    if (plan->renumbered || (spans < count && count > 1))
        return false;
    struct window *window = windows->window;
    for (size_t k = 0; k < count; k++) {
        const size_t first = spans * k / count, end = spans * (k + 1) / count;
        window[k] =
            (struct window){{(uint32_t)first * SPAN_CONTACTS,
                             (uint32_t)(k + 1 < count ? end * SPAN_CONTACTS : plan->contacts)},
                            NO_SPAN};
        for (size_t span = first; span < end; span++)
            window[k].bodies = hull(window[k].bodies, plan->spans[span]);
    }
    uint32_t later = (uint32_t)plan->bodies, earlier = 0;
    for (size_t k = count; k-- > 0;) {
        window[k].bodies = hull(window[k].bodies, (struct span){k > 0 ? later : 0, later});
        later = window[k].bodies.begin;
    }
    size_t width = 0;
    for (size_t k = 0; k < count; k++) {
        window[k].bodies.end = earlier =
            window[k].bodies.end > earlier ? window[k].bodies.end : earlier;
        width += window[k].bodies.end - window[k].bodies.begin;
    }
    return width <= 2 * (plan->bodies + count * plan->bandwidth);
}

/* A counting sort by the strip of each contact's lower body, with a count for each piece. */
struct sorting {
    const struct plan *plan;
    size_t pieces, stride;
    uint64_t strips_per_body; /* times 2^32 */
    struct ends *numbered;    /* in the room of the plan's ends, which are not needed yet */
    uint32_t *places, *a, *b;
    uint8_t *mark;
};

static inline size_t strip_of(uint64_t strips_per_body, struct ends bodies, unsigned mark)
{
    uint32_t lower = bodies.a < bodies.b ? bodies.a : bodies.b;
    if (__builtin_expect(mark >= MARK_A_FIXED, 0))
        lower = !(mark & MARK_A_FIXED) ? bodies.a : !(mark & MARK_B_FIXED) ? bodies.b : 0;
    return (size_t)(lower * strips_per_body >> 32);
}

static struct range contacts_of_piece(const struct sorting *sorting, size_t piece)
{
    return team_share(&(struct member){(int)piece, (int)sorting->pieces}, sorting->plan->contacts,
                      CACHE_LINE);
}

/* The look-ups have a loop of their own, so that many of them can miss the cache at once. */
static bool count_pieces(struct range pieces, void *context)
{
    const size_t run = 256;
    const struct sorting sorting = *(struct sorting *)context;
    const uint32_t *first = sorting.plan->a, *second = sorting.plan->b,
                   *number = sorting.plan->number;
    const uint8_t *marks = sorting.plan->mark;
    for (size_t piece = pieces.begin; piece < pieces.end; piece++) {
        uint32_t *places = sorting.places + piece * sorting.stride;
        const struct range own = contacts_of_piece(&sorting, piece);
        for (size_t begin = own.begin; begin < own.end; begin += run) {
            const size_t end = begin + run < own.end ? begin + run : own.end;
            for (size_t k = begin; k < end; k++)
                sorting.numbered[k] = (struct ends){number[first[k]] / NUMBER_SCALE,
                                                    number[second[k]] / NUMBER_SCALE};
            for (size_t k = begin; k < end; k++)
                places[strip_of(sorting.strips_per_body, sorting.numbered[k], marks[k])]++;
        }
    }
    return true;
}

static bool move_pieces(struct range pieces, void *context)
{
    const struct sorting sorting = *(struct sorting *)context;
    const uint8_t *marks = sorting.plan->mark;
    uint32_t *place_of = sorting.plan->slot;
    for (size_t piece = pieces.begin; piece < pieces.end; piece++) {
        uint32_t *places = sorting.places + piece * sorting.stride;
        const struct range own = contacts_of_piece(&sorting, piece);
        for (size_t k = own.begin; k < own.end; k++) {
            const struct ends bodies = sorting.numbered[k];
            const uint8_t mark = marks[k];
            const uint32_t place = place_of[k] =
                places[strip_of(sorting.strips_per_body, bodies, mark)]++;
            sorting.a[place] = bodies.a;
            sorting.b[place] = bodies.b;
            sorting.mark[place] = mark;
            /* No prefetcher follows so many streams. */
            __builtin_prefetch(sorting.a + place + CACHE_LINE / sizeof *sorting.a, 1);
            __builtin_prefetch(sorting.b + place + CACHE_LINE / sizeof *sorting.b, 1);
        }
    }
    return true;
}

static uint32_t first_of_strip(const struct sorting *sorting, size_t strip, size_t beyond)
{
    const size_t body = (size_t)((((uint64_t)strip << 32) + sorting->strips_per_body - 1) /
                                 sorting->strips_per_body) +
                        beyond;
    return (uint32_t)(body < sorting->plan->bodies ? body : sorting->plan->bodies);
}

static bool sort_into_strips(struct plan *plan, struct windows *windows)
{
    const size_t contacts = plan->contacts, threads = (size_t)dispatcher_parts(plan->dispatcher);
    struct sorting sorting = {.plan = plan,
                              .pieces = threads == 1 ? 1 : 4 * threads,
                              .stride = windows->count + CACHE_LINE / sizeof(uint32_t),
                              .strips_per_body =
                                  ((uint64_t)windows->count << 32) / (plan->bodies + 1)};
    sorting.places =
        RESERVE(plan, BUFFER_BUCKETS, uint32_t, sorting.pieces * sorting.stride, "the tiles");
    uint32_t *room = RESERVE(plan, BUFFER_CONTACT_SCRATCH, uint32_t,
                             3 * contacts + contacts / 4 + 1, "the tiles");
    sorting.numbered = RESERVE(plan, BUFFER_ENDS, struct ends, contacts, "the tiles");
    if (!sorting.places || !room || !sorting.numbered)
        return false;
    windows->a = sorting.a = room;
    windows->b = sorting.b = room + contacts;
    windows->slot = room + 2 * contacts;
    windows->mark = sorting.mark = (uint8_t *)(room + 3 * contacts);
    memset(sorting.places, 0, sorting.pieces * sorting.stride * sizeof *sorting.places);
    dispatch_range(plan->dispatcher, sorting.pieces, 1, count_pieces, &sorting);
    uint32_t total = 0;
    for (size_t strip = 0; strip < windows->count; strip++) {
        const uint32_t begin = total;
        for (size_t piece = 0; piece < sorting.pieces; piece++) {
            uint32_t *place = &sorting.places[piece * sorting.stride + strip];
            total += *place;
            *place = total - *place;
        }
        windows->window[strip] =
            (struct window){{begin, total},
                            {first_of_strip(&sorting, strip, 0),
                             first_of_strip(&sorting, strip + 1, plan->bandwidth)}};
    }
    return dispatch_range(plan->dispatcher, sorting.pieces, 1, move_pieces, &sorting);
}

bool cut_windows(struct plan *plan, size_t count, struct windows *windows)
{
    *windows = (struct windows){
        count,     RESERVE(plan, BUFFER_WINDOWS, struct window, count, "the tiles"),
        false,     plan->a,
        plan->b,   plan->mark,
        plan->slot};
    if (!windows->window)
        return false;
    windows->sorted = !cut_in_input_order(plan, windows);
    return !windows->sorted || sort_into_strips(plan, windows);
}

struct slots_by_place {
    uint32_t *of_contact;
    const uint32_t *of_place;
};

static bool look_slots_up(struct range contacts, void *context)
{
    const struct slots_by_place slots = *(struct slots_by_place *)context;
    for (size_t k = contacts.begin; k < contacts.end; k++) {
        const uint32_t *slot = slots.of_place + slots.of_contact[k];
        __builtin_prefetch(slot + CACHE_LINE / sizeof *slot);
        slots.of_contact[k] = *slot;
    }
    return true;
}

void return_slots(struct plan *plan, const struct windows *windows)
{
    if (windows->sorted)
        dispatch_range(plan->dispatcher, plan->contacts, PIECE_CONTACTS, look_slots_up,
                       &(struct slots_by_place){plan->slot, windows->slot});
}
