#include "locality.h"

#include "place.h"

struct measuring {
    const struct plan *plan;
    atomic_uint bandwidth;
};

/* Signed, because the baseline instruction set compares only so. */
struct extremes {
    int32_t low, high, apart;
};

static inline struct extremes include_contact(struct extremes so_far, int32_t a, int32_t b)
{
    const int32_t low = a < b ? a : b, high = a + b - low;
    return (struct extremes){low < so_far.low ? low : so_far.low,
                             high > so_far.high ? high : so_far.high,
                             high - low > so_far.apart ? high - low : so_far.apart};
}

/* Most short runs hold no wall and no overflow, and vectorise. */
static struct extremes include_run(const struct plan *plan, size_t begin, size_t end,
                                   struct extremes found)
{
    const int32_t *first = (const int32_t *)plan->a, *second = (const int32_t *)plan->b;
    const uint8_t *marks = plan->mark;
    uint8_t all = 0;
    for (size_t k = begin; k < end; k++)
        all |= marks[k];
    for (size_t k = begin; all < COLOURS && k < end; k++)
        found = include_contact(found, first[k], second[k]);
    for (size_t k = begin; all >= COLOURS && k < end; k++)
        if (!is_overflow(marks[k]) && marks[k] < (MARK_A_FIXED | MARK_B_FIXED))
            found = include_contact(found, marks[k] & MARK_A_FIXED ? second[k] : first[k],
                                    marks[k] & MARK_B_FIXED ? first[k] : second[k]);
    return found;
}

static bool measure_spans(struct range contacts, void *context)
{
    const size_t run = 64;
    struct measuring *measuring = context;
    struct extremes found = {INT32_MAX, -1, 0};
    for (size_t begin = contacts.begin; begin < contacts.end; begin += run) {
        if (begin % SPAN_CONTACTS == 0)
            found = (struct extremes){INT32_MAX, -1, found.apart};
        found = include_run(measuring->plan, begin,
                            begin + run < contacts.end ? begin + run : contacts.end, found);
        measuring->plan->spans[begin / SPAN_CONTACTS] =
            (struct span){(uint32_t)found.low, (uint32_t)(found.high + 1)};
    }
    unsigned widest = measuring->bandwidth;
    while (widest < (unsigned)found.apart &&
           !atomic_compare_exchange_weak(&measuring->bandwidth, &widest, (unsigned)found.apart))
        continue;
    return true;
}

bool plan_measure_locality(struct plan *plan)
{
    struct measuring measuring = {plan, 0};
    plan->spans = RESERVE(plan, BUFFER_SPANS, struct span, plan->contacts / SPAN_CONTACTS + 1,
                          "the bodies' numbers");
    if (!plan->spans)
        return false;
    dispatch_range(plan->dispatcher, plan->contacts, PIECE_CONTACTS, measure_spans, &measuring);
    plan->bandwidth = measuring.bandwidth;
    return true;
}
