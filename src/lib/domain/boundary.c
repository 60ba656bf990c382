#include "boundary.h"

#include "colouring.h"
#include "lib/plan/colours.h"
#include "lib/ranks/buckets.h"

static bool count_whole_set(struct boundary *boundary, const struct plan *plan, struct ranks *ranks)
{
    enum { ROWS = COLOURS + 1, MANIFOLDS, COUNTS };
    int64_t counts[COUNTS] = {[ROWS] = (int64_t)plan->rows, [MANIFOLDS] = (int64_t)plan->manifolds};
    for (size_t colour = 0; colour <= COLOURS; colour++)
        counts[colour] = (int64_t)plan->colour_size[colour];
    const bool good = ranks_sum(ranks, counts, COUNTS);
    for (size_t colour = 0; colour <= COLOURS; colour++)
        boundary->colour_size[colour] = (size_t)counts[colour];
    boundary->rows = (size_t)counts[ROWS];
    boundary->manifolds = (size_t)counts[MANIFOLDS];
    return good;
}

/* Each body's colours below its `reach` are on the boundary. This goes down the colours, and leaves
 * the contacts that it finds at the end of the plan's `slot`, by colour. Returns their count. */
static size_t find_coloured(const struct plan *plan, const struct neighbours *exchanged,
                            uint8_t *reach)
{
    const uint32_t *a = plan->a, *b = plan->b;
    const uint8_t *marks = plan->mark;
    uint32_t *list = plan->slot, next[COLOURS + 1] = {0};
    memset(reach, 0, plan_world(plan) + 1);
    for (size_t k = 0; k < exchanged->row_count; k++)
        reach[exchanged->rows[k]] = COLOURS;
    for (size_t colour = 0; colour < COLOURS; colour++)
        next[colour + 1] = next[colour] + (uint32_t)plan->colour_size[colour];
    for (uint32_t k = 0, contacts = (uint32_t)plan->contacts; k < contacts; k++)
        list[next[marks[k] & MARK_COLOUR]++] = k;
    uint32_t *const end = list + plan->contacts, *found = end;
    for (uint8_t colour = COLOURS; colour-- > 0;) {
        const uint32_t *first = list + next[colour] - plan->colour_size[colour];
        for (const uint32_t *at = list + next[colour]; at-- > first;) {
            const uint32_t contact = *at;
            uint8_t *on_a = reach + a[contact], *on_b = reach + b[contact];
            if (__builtin_expect(*on_a <= colour && *on_b <= colour, 1))
                continue;
            if (*on_a <= colour && !(marks[contact] & MARK_A_FIXED))
                *on_a = colour + 1;
            if (*on_b <= colour && !(marks[contact] & MARK_B_FIXED))
                *on_b = colour + 1;
            *--found = contact;
        }
    }
    return (size_t)(end - found);
}

/* The overflow's levels come first, and then one for each colour. Returns the count, or SIZE_MAX.
 */
static size_t list_contacts(struct boundary *boundary, const struct plan *plan, struct ranks *ranks,
                            const struct sharing *sharing, const struct overflow_levels *overflow)
{
    uint8_t *reach = ranks_allocate(ranks, plan_world(plan) + 1);
    struct levelled *sorted =
        SORTED_BY(ranks, struct levelled, level, overflow->each, overflow->count, overflow->levels);
    const size_t coloured =
                     reach && plan->exchanged ? find_coloured(plan, &sharing->moving, reach) : 0,
                 count = overflow->count + coloured;
    boundary->contacts = ranks_allocate(ranks, count * sizeof *boundary->contacts);
    boundary->levels = ranks_allocate(ranks, count * sizeof *boundary->levels);
    const bool good = reach && sorted && boundary->contacts && boundary->levels;
    for (size_t k = 0; good && k < count; k++) {
        const bool is_coloured = k >= overflow->count;
        const uint32_t contact =
            is_coloured ? plan->slot[plan->contacts - count + k] : sorted[k].contact;
        boundary->contacts[k] = contact;
        boundary->levels[k] = is_coloured
                                  ? (uint32_t)overflow->levels + (plan->mark[contact] & MARK_COLOUR)
                                  : sorted[k].level;
    }
    free(reach);
    free(sorted);
    return good ? count : SIZE_MAX;
}

/* The lowest at which any rank may next meet the body. */
static uint32_t level_after(const struct plan *plan, uint32_t body, uint32_t level,
                            uint32_t first_colour)
{
    if (level < first_colour)
        return level + 1;
    const uint32_t later = plan->colours_of[body] >> (level - first_colour) >> 1;
    return later ? level + 1 + (uint32_t)__builtin_ctz(later) : first_colour + COLOURS;
}

/* `own_next` has room for each link. Returns the count. */
static size_t list_sendings(const struct boundary *boundary, size_t contacts,
                            const struct plan *plan, const struct sharing *sharing,
                            uint32_t first_colour, uint32_t *own_next, struct sending *sendings)
{
    size_t count = 0;
    memset(own_next, 0, sharing->moving.row_count * sizeof *own_next);
    for (size_t end = 2 * contacts; end-- > 0;) {
        const uint32_t level = boundary->levels[end / 2],
                       body = (end % 2 ? plan->b : plan->a)[boundary->contacts[end / 2]];
        if (body == plan_world(plan) || !(sharing->flags[body] & BODY_IS_EXCHANGED))
            continue;
        const uint32_t next = level_after(plan, body, level, first_colour);
        EACH_LINK(link, sharing, body)
        {
            sendings[count] = (struct sending){level, link};
            count += own_next[link] != next;
            own_next[link] = level;
        }
    }
    return count;
}

/* A link carries a body once for each of its colours, or of its contacts in the overflow. */
static size_t most_sendings(const struct boundary *boundary, const struct plan *plan,
                            const struct sharing *sharing)
{
    size_t most = 0;
    for (size_t link = 0; link < sharing->moving.row_count; link++)
        most += (size_t)__builtin_popcount(plan->colours_of[sharing->moving.rows[link]]);
    for (size_t end = 0; end < 2 * plan->colour_size[OVERFLOW_COLOUR]; end++) {
        const uint32_t body = (end % 2 ? plan->b : plan->a)[boundary->contacts[end / 2]];
        if (!plan->fixed[body])
            EACH_LINK(link, sharing, body)
        most++;
    }
    return most;
}

static bool make_halo(struct boundary *boundary, size_t contacts, const struct plan *plan,
                      struct ranks *ranks, const struct sharing *sharing, uint32_t first_colour)
{
    uint32_t *own_next = ranks_allocate(ranks, sharing->moving.row_count * sizeof *own_next);
    struct sending *sendings =
        ranks_allocate(ranks, most_sendings(boundary, plan, sharing) * sizeof *sendings);
    const bool good = own_next && sendings &&
                      halo_make(&boundary->halo, ranks, sharing, sendings,
                                list_sendings(boundary, contacts, plan, sharing, first_colour,
                                              own_next, sendings),
                                first_colour + COLOURS);
    free(own_next);
    free(sendings);
    return good;
}

static void move_to_overflow(const struct boundary *boundary, size_t contacts, struct plan *plan,
                             const struct neighbours *exchanged)
{
    for (size_t k = plan->colour_size[OVERFLOW_COLOUR]; k < contacts; k++) {
        const uint32_t contact = boundary->contacts[k];
        const unsigned mark = plan->mark[contact], colour = mark & MARK_COLOUR;
        plan->mark[contact] = (uint8_t)(mark - colour + OVERFLOW_COLOUR);
        plan->colour_size[colour]--;
        if (!(mark & MARK_A_FIXED))
            plan->colours_of[plan->a[contact]] &= ~(1u << colour);
        if (!(mark & MARK_B_FIXED))
            plan->colours_of[plan->b[contact]] &= ~(1u << colour);
    }
    for (size_t k = 0; k < exchanged->row_count; k++)
        plan->colours_of[exchanged->rows[k]] = 0;
    plan->colour_size[OVERFLOW_COLOUR] = contacts;
    plan->colours = colours_in_use(plan->colour_size);
    plan->boundary = boundary->contacts;
    plan->boundary_levels = boundary->levels;
    plan->halo = &boundary->halo;
}

bool boundary_make(struct boundary *boundary, struct plan *plan, struct ranks *ranks,
                   const struct sharing *sharing)
{
    struct overflow_levels overflow;
    boundary_release(boundary);
    const size_t contacts = colour_across_ranks(plan, ranks, sharing, &overflow) &&
                                    count_whole_set(boundary, plan, ranks)
                                ? list_contacts(boundary, plan, ranks, sharing, &overflow)
                                : SIZE_MAX;
    free(overflow.each);
    if (contacts == SIZE_MAX ||
        !make_halo(boundary, contacts, plan, ranks, sharing, (uint32_t)overflow.levels))
        return false;
    move_to_overflow(boundary, contacts, plan, &sharing->moving);
    return true;
}

void boundary_release(struct boundary *boundary)
{
    free(boundary->contacts);
    free(boundary->levels);
    halo_release(&boundary->halo);
    *boundary = (struct boundary){.contacts = NULL};
}
