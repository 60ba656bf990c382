/* From the caller's columns into a state: the contacts, and then the bodies. */
#include "transfer.h"

#include "by_kind.h"
#include "diagnose.h"
#include "graph.h"
#include "ties.h"

#include <string.h>

static bool indices_match(const struct transfer *transfer, const carom_column *column,
                          const uint32_t *planned, struct chunk chunk)
{
    uint32_t buffer[CHUNK_ROWS];
    return memcmp(read_ends(column, transfer->contacts.world, chunk,
                            plan_world(&transfer->state->plan), buffer),
                  planned + chunk.first, chunk.count * sizeof *planned) == 0;
}

static bool kinds_match(const struct transfer *transfer, const struct contact_rows *rows,
                        struct chunk chunk)
{
    const struct state *state = transfer->state;
    if (mixes_geometries(&transfer->contacts) && !have_one_geometry(state->space, rows, chunk))
        return false;
    if (!state->plan.given_kind)
        return true;
    uint8_t kinds[CHUNK_ROWS];
    classify_rows(state->given_kinds, rows, chunk, kinds);
    return memcmp(kinds, state->plan.given_kind + chunk.first, chunk.count) == 0;
}

static bool load_contacts(struct range share, void *context)
{
    const struct transfer *transfer = context;
    const struct state *state = transfer->state;
    struct contact_buffers buffers;
    EACH_TABLE_CHUNK (chunk, share, state->variant.kernel->lanes, &transfer->contacts) {
        struct contact_rows rows;
        read_contacts(&transfer->contacts, chunk, &buffers, &rows);
        if (!indices_match(transfer, transfer->contacts.a, state->plan.row_a, chunk) ||
            !indices_match(transfer, transfer->contacts.b, state->plan.row_b, chunk) ||
            !colours_match(&state->plan, &transfer->contacts, chunk) ||
            !kinds_match(transfer, &rows, chunk) ||
            !load_by_kind(state, &rows, transfer->contacts.given, chunk))
            return false;
    }
    return true;
}

struct loading {
    struct transfer *transfer;
    size_t first;
};

static bool load_piece(struct range piece, void *context)
{
    const struct loading *loading = context;
    return load_contacts((struct range){loading->first + piece.begin, loading->first + piece.end},
                         loading->transfer);
}

static bool load_rows(struct transfer *transfer, struct dispatcher *dispatcher, struct range rows)
{
    return rows.begin == rows.end ||
           dispatch_range(dispatcher, rows.end - rows.begin, PIECE_ROWS, load_piece,
                          &(struct loading){transfer, rows.begin});
}

/* The kernel finds the opposite change, as it prepares a manifold. */
static bool pairs_stay_split(struct range rows, void *context)
{
    const struct transfer *transfer = context;
    const struct plan *plan = &transfer->state->plan;
    for (size_t row = rows.begin; row < rows.end; row++)
        if (!plan->joined[row] && manifold_changed(plan, &transfer->contacts, row))
            return false;
    return true;
}

static bool clear_vacant_slots(struct range vacant, void *context)
{
    const struct state *state = context;
    const struct contact_store *store = &state->stores[state->plan.joining.contact_kind];
    for (size_t k = vacant.begin; k < vacant.end; k++) {
        const size_t slot = state->plan.vacant_slots[k] - store->first_slot;
        store->loops->clear(&store->network, slot, slot + 1);
    }
    return true;
}

bool state_load(struct transfer *transfer, struct dispatcher *dispatcher)
{
    struct state *state = transfer->state;
    struct network *net = &state->network;
    const struct contact_table *contacts = &transfer->contacts;
    net->warm = net->moves || has_warm_start(contacts);
    net->substep.rolls = (contacts->given & COLUMN(CONTACT_ROLLING_RESISTANCE)) ||
                         (contacts->wanted & ROLLING_OUTPUTS);
    net->substep.bounces = contacts->given & COLUMN(CONTACT_RESTITUTION);
    net->substep.drives = contacts->given & SURFACE_COLUMNS;
    atomic_store_explicit(&state->has_fast_contacts, false, memory_order_relaxed);
    state->prepared = state->warmed = false;
    net->has_surface_speed = !net->moves && contacts->in[CONTACT_SURFACE_SPEED]->data;
    net->has_compliance = contacts->given & COLUMN(CONTACT_COMPLIANCE);
    state_share_network(state);
    const struct plan *plan = &state->plan;
    const bool loads_by_tile =
        plan->tiles_follow_rows && takes_whole_passes(state->variant.schedule, plan);
    const struct span later = loads_by_tile ? plan->interior.rows : (struct span){0, 0};
    state->load_rows = loads_by_tile ? load_contacts : NULL;
    state->load_context = transfer;
    return (!plan->has_split_pairs ||
            dispatch_range(dispatcher, plan->rows, PIECE_ROWS, pairs_stay_split, transfer)) &&
           (plan->vacancies == 0 ||
            dispatch_range(dispatcher, plan->vacancies, PIECE_ROWS, clear_vacant_slots, state)) &&
           load_rows(transfer, dispatcher, (struct range){0, later.begin}) &&
           load_rows(transfer, dispatcher, (struct range){later.end, plan->rows}) &&
           state_load_bodies(transfer, dispatcher);
}

static bool test_biases(struct part *part, void *context)
{
    const struct transfer *transfer = context;
    const struct range share = team_share(&part->share, transfer->contacts.count, MAX_LANES);
    struct contact_buffers buffers;
    EACH_TABLE_CHUNK (chunk, share, 1, &transfer->contacts) {
        struct contact_rows rows;
        read_contacts(&transfer->contacts, chunk, &buffers, &rows);
        if (!offsets_are_in_range(transfer->state->space, &rows, chunk))
            part->result = 1;
    }
    return true;
}

static bool change_biases(struct part *part, void *context)
{
    const struct transfer *transfer = context;
    const struct state *state = transfer->state;
    const struct range share = team_share(&part->share, transfer->contacts.count, MAX_LANES);
    struct contact_buffers buffers;
    EACH_TABLE_CHUNK (chunk, share, 1, &transfer->contacts) {
        struct contact_rows rows;
        read_contacts(&transfer->contacts, chunk, &buffers, &rows);
        for (size_t k = 0; k < chunk.count; k++) {
            const struct point at = point_of_row(state, chunk.first + k);
            at.store->loops->change_bias(&at.store->network, at.slot, &rows, k);
        }
    }
    return true;
}

bool state_change_biases(struct transfer *transfer, struct dispatcher *dispatcher)
{
    return dispatch_job(dispatcher, test_biases, transfer) == 0 &&
           dispatch_job(dispatcher, change_biases, transfer) == 0;
}
