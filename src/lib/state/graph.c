#include "graph.h"

#include "diagnose.h"
#include "lib/threads/team.h"

#include <math.h>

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

static void compare_neighbours(const uint32_t *a, const uint32_t *b, const real *nx, const real *ny,
                               struct chunk chunk, uint8_t *restrict same)
{
    IN_PRECISION(chunk.precision, {
        for (size_t k = 1; k < chunk.count; k++)
            same[k] = (a[k] == a[k - 1]) & (b[k] == b[k - 1]) &
                      (int)(real_at(known, nx, k) == real_at(known, nx, k - 1)) &
                      (int)(real_at(known, ny, k) == real_at(known, ny, k - 1));
    });
}

static bool find_manifolds(struct plan *plan, const struct contact_table *contacts, size_t index)
{
    const struct kind *kind = kind_table[index];
    if (!plan_reserve_joined(plan, (struct joining){kind_index(kind->joins), index, kind->points}))
        return false;
    /* Each chunk starts with the last row of the one before. */
    for (size_t first = 0; first + 1 < plan->rows;) {
        const struct chunk chunk = chunk_at(first, plan->rows, 1, CHUNK_ROWS, contacts->precision);
        chunk_buffer nx, ny;
        compare_neighbours(plan->row_a + first, plan->row_b + first,
                           column_read(contacts->in[CONTACT_NX], chunk, nx),
                           column_read(contacts->in[CONTACT_NY], chunk, ny), chunk,
                           plan->joined + first);
        first += chunk.count - 1;
    }
    return plan_join_rows(plan);
}

bool find_kinds(struct plan *plan, const struct contact_table *contacts, unsigned kinds)
{
    const unsigned joining = kinds & ~contacts->kinds;
    return (!are_several(contacts->kinds) || classify_all_rows(plan, *contacts)) &&
           (!joining || find_manifolds(plan, contacts, first_kind(joining))) &&
           plan_count_kinds(plan);
}

bool manifold_changed(const struct plan *plan, const struct contact_table *contacts, size_t row)
{
    if (!plan->joined || row == 0 || !(plan->joined[row] || plan_splits_pair(plan, row)))
        return false;
    bool same = true;
    for (size_t k = CONTACT_NX; k <= CONTACT_NY; k++)
        same &= real_rounded(contacts->precision, column_value(contacts->in[k], row)) ==
                real_rounded(contacts->precision, column_value(contacts->in[k], row - 1));
    return same != (plan->joined[row] > 0);
}
