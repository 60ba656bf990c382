#include "graph.h"

#include "diagnose.h"
#include "lib/plan/keys.h"
#include "lib/threads/team.h"
#include "ties.h"

#include <math.h>
#include <string.h>

enum { PIECE = 16384 }; /* rows, of which a thread takes this many at a time */

/* `world` is 0 if there is none, and that case is compiled apart. */
static inline bool copy_indices(const uint32_t *a, const uint32_t *b, uint32_t *restrict to_a,
                                uint32_t *restrict to_b, size_t count, uint32_t bodies,
                                uint32_t world)
{
    uint32_t bad = 0;
    for (size_t k = 0; k < count; k++) {
        bad |= (uint32_t)((a[k] >= bodies) & (!world | (a[k] != world))) |
               (uint32_t)((b[k] >= bodies) & (!world | (b[k] != world))) | (uint32_t)(a[k] == b[k]);
        to_a[k] = a[k];
        to_b[k] = b[k];
    }
    return bad == 0;
}

static bool are_all_used(const struct plan *plan, struct chunk chunk)
{
    unsigned roles = 0;
    for (size_t k = chunk.first; k < chunk.first + chunk.count; k++)
        roles |= plan->fixed[plan->row_a[k]] | plan->fixed[plan->row_b[k]];
    return !(roles & ROW_UNUSED);
}

struct reading {
    struct plan *plan;
    const struct body_table *bodies;
    const struct contact_table *contacts;
};

static bool read_body_roles(struct range range, void *context)
{
    const struct reading *reading = context;
    const struct body_table *bodies = reading->bodies;
    EACH_TABLE_CHUNK (chunk, range, 1, bodies)
        read_roles(bodies, chunk, reading->plan->fixed + chunk.first);
    return true;
}

static bool read_indices(struct range range, void *context)
{
    const struct reading *reading = context;
    const struct plan *plan = reading->plan;
    const struct contact_table *contacts = reading->contacts;
    const uint32_t world = contacts->world == CAROM_NO_WORLD ? 0 : plan_world(plan),
                   count = (uint32_t)plan->bodies;
    EACH_CHUNK (chunk, range, 1, contacts->precision) {
        uint32_t buffers[2][CHUNK_ROWS], *to_a = plan->row_a + chunk.first,
                                         *to_b = plan->row_b + chunk.first;
        const uint32_t *a = read_ends(contacts->a, contacts->world, chunk, world, buffers[0]);
        const uint32_t *b = read_ends(contacts->b, contacts->world, chunk, world, buffers[1]);
        const bool in_range = world ? copy_indices(a, b, to_a, to_b, chunk.count, count, world)
                                    : copy_indices(a, b, to_a, to_b, chunk.count, count, 0);
        if (!in_range || (reading->bodies->used->data && !are_all_used(plan, chunk)))
            return false;
    }
    return true;
}

carom_status read_graph(struct plan *plan, const struct body_table *bodies,
                        const struct contact_table *contacts, struct error *error)
{
    struct reading reading = {plan, bodies, contacts};
    dispatch_range(plan->dispatcher, bodies->count, PIECE, read_body_roles, &reading);
    carom_status status = CAROM_OK;
    if (!dispatch_range(plan->dispatcher, contacts->count, PIECE, read_indices, &reading))
        for (size_t row = 0; row < contacts->count && status == CAROM_OK; row++)
            status = diagnose_indices(contacts, row, bodies, error);
    return status;
}

static bool classify_range(struct range range, void *context)
{
    const struct reading *reading = context;
    EACH_TABLE_CHUNK (chunk, range, 1, reading->contacts) {
        struct contact_buffers buffers;
        struct contact_rows rows;
        read_contacts(reading->contacts, chunk, &buffers, &rows);
        classify_rows(reading->contacts->kinds, &rows, chunk,
                      reading->plan->given_kind + chunk.first);
    }
    return true;
}

static bool classify_all_rows(struct plan *plan, struct contact_table contacts)
{
    column_mask deciding = 0;
    EACH_KIND (kind, contacts.kinds)
        deciding |= kind_table[kind]->deciding_columns;
    contacts.given &= deciding;
    return plan_reserve_given_kinds(plan) &&
           dispatch_range(plan->dispatcher, plan->rows, PIECE, classify_range,
                          &(struct reading){plan, NULL, &contacts});
}

bool looks_shuffled(const struct contact_table *contacts, size_t bodies)
{
    const size_t fewest = 4096, samples = 16,
                 apart = 2; /* the next row may be the same manifold's */
    size_t jumps = 0;
    for (size_t row = apart; contacts->count >= fewest && row < contacts->count;
         row += contacts->count / samples)
        jumps += fabs(column_value(contacts->a, row) - column_value(contacts->a, row - apart)) >
                 (double)bodies / 8;
    return jumps > samples / 2;
}

/* An unused row may hold anything. */
static void read_ids(const struct reading *reading, struct range range, uint64_t *ids)
{
    const uint8_t *roles = reading->plan->fixed + range.begin;
    column_read_integers(reading->bodies->id, range.begin, range.end - range.begin, ids);
    for (size_t k = 0; reading->bodies->used->data && k < range.end - range.begin; k++)
        ids[k] = roles[k] == ROW_UNUSED ? 0 : ids[k];
}

static bool keep_ids(struct range range, void *context)
{
    const struct reading *reading = context;
    read_ids(reading, range, reading->plan->ids + range.begin);
    return true;
}

static bool ids_match(struct range range, void *context)
{
    const struct reading *reading = context;
    EACH_CHUNK (chunk, range, 1, PRECISION_SINGLE) {
        uint64_t ids[CHUNK_ROWS];
        read_ids(reading, (struct range){chunk.first, chunk.first + chunk.count}, ids);
        if (memcmp(ids, reading->plan->ids + chunk.first, chunk.count * sizeof *ids) != 0)
            return false;
    }
    return true;
}

bool keys_hold(struct plan *plan, struct dispatcher *dispatcher, const struct body_table *bodies,
               const struct contact_table *contacts)
{
    return !plan->ids == !bodies->id->data &&
           (!plan->ids || dispatch_range(dispatcher, plan->bodies, PIECE, ids_match,
                                         &(struct reading){plan, bodies, contacts})) &&
           (!plan->listed || sort_ties(plan, dispatcher, contacts));
}

bool colours_match(const struct plan *plan, const struct contact_table *contacts,
                   struct chunk chunk)
{
    if (!plan->given_colour)
        return true;
    uint64_t colours[CHUNK_ROWS];
    column_read_integers(contacts->colour, chunk.first, chunk.count, colours);
    return memcmp(colours, plan->given_colour + chunk.first, chunk.count * sizeof *colours) == 0;
}

static bool list_and_colour(struct plan *plan, const struct ordering *ordering,
                            const struct contact_table *contacts)
{
    if (!plan_list_ties(plan))
        return false;
    if (plan->listed)
        sort_ties(plan, plan->dispatcher, contacts);
    return (!plan->listed || plan_join_rows(plan)) && ordering->colour(plan);
}

/* Most callers list a pair's rows together, and only the sort by keys shows that one has not. */
static bool colour_with_keys(struct reading reading, const struct ordering *ordering)
{
    struct plan *plan = reading.plan;
    return (!reading.bodies->id->data ||
            (plan_reserve_ids(plan) &&
             dispatch_range(plan->dispatcher, plan->bodies, PIECE, keep_ids, &reading))) &&
           plan_hash_bodies(plan) && list_and_colour(plan, ordering, reading.contacts) &&
           (!plan->has_strays || list_and_colour(plan, ordering, reading.contacts));
}

static bool colour_in_rows(struct plan *plan, const struct ordering *ordering,
                           const struct contact_table *contacts)
{
    if (ordering->follows == FOLLOWS_COLOURS && plan->rows > 0) {
        if (!plan_reserve_given_colours(plan))
            return false;
        column_read_integers(contacts->colour, 0, plan->rows, plan->given_colour);
    }
    if (plan->joining.points == 1)
        return ordering->colour(plan);
    if (!plan_reserve_joined(plan))
        return false;
    join_neighbours(plan, contacts);
    return plan_join_rows(plan) && ordering->colour(plan);
}

bool colour_graph(struct plan *plan, const struct ordering *ordering,
                  const struct body_table *bodies, const struct contact_table *contacts,
                  unsigned kinds)
{
    plan->joining = (struct joining){plan->main_kind, plan->main_kind, 1};
    EACH_KIND (kind, kinds & ~contacts->kinds)
        plan->joining = (struct joining){kind_index(kind_table[kind]->joins), kind,
                                         kind_points(kind_table[kind], contacts->space)};
    return (!are_several(contacts->kinds) || classify_all_rows(plan, *contacts)) &&
           (ordering->follows == FOLLOWS_KEYS
                ? colour_with_keys((struct reading){plan, bodies, contacts}, ordering)
                : colour_in_rows(plan, ordering, contacts)) &&
           plan_count_kinds(plan);
}
