/* The ordering that takes the caller's colours, and only checks them. */
#include "buffers.h"
#include "colours.h"

bool plan_reserve_given_colours(struct plan *plan)
{
    return (plan->given_colour = RESERVE(plan, BUFFER_LABELS, uint64_t, plan->rows, "the colours"));
}

static unsigned given_colour(const struct plan *plan, size_t row)
{
    return plan->given_colour[row] < COLOURS ? (unsigned)plan->given_colour[row] : OVERFLOW_COLOUR;
}

static struct clash clash_at(const struct plan *plan, size_t row, uint32_t body)
{
    size_t other = 0;
    while (plan->given_colour[other] != plan->given_colour[row] ||
           (plan->row_a[other] != body && plan->row_b[other] != body))
        other++;
    return (struct clash){true, row, other, body};
}

bool colour_as_given(struct plan *plan)
{
    struct tally tally = {.fixed_ends = 0};
    if (!begin_colouring(plan))
        return false;
    for (size_t row = 0, contact = 0; row < plan->rows; row++) {
        if (plan->joined && plan->joined[row])
            continue;
        const unsigned colour = given_colour(plan, row);
        const uint32_t a = plan->row_a[row], b = plan->row_b[row],
                       bit = colour < COLOURS ? 1u << colour : 0;
        if ((colours_taken(plan, a) | colours_taken(plan, b)) & bit) {
            plan->clash = clash_at(plan, row, colours_taken(plan, a) & bit ? a : b);
            return false;
        }
        give_colour(plan, contact++, colour, &tally);
    }
    take_tallies(plan, &tally, 1);
    return true;
}
