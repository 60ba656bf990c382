/* From the caller's columns into a state. */
#include "transfer.h"

#include "lib/columns/diagnose.h"

#include <string.h>

static bool load_bodies(const struct transfer *transfer, struct range share)
{
    const struct state *state = transfer->state;
    struct body_buffers buffers;
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes, state->precision) {
        struct body_rows rows;
        uint8_t kinds[CHUNK_ROWS];
        read_bodies(&transfer->bodies, chunk, &buffers, &rows);
        read_kinds(&transfer->bodies, chunk, rows.in[BODY_INV_MASS], rows.in[BODY_INV_INERTIA],
                   kinds);
        if (memcmp(kinds, state->plan.fixed + chunk.first, chunk.count) != 0 ||
            !model_loops(state)->load_bodies(&state->network, &rows,
                                             state->plan.number + chunk.first, chunk.padded))
            return false;
    }
    return true;
}

static bool indices_match(const struct transfer *transfer, const carom_column *column,
                          const uint32_t *planned, struct chunk chunk)
{
    uint32_t buffer[CHUNK_ROWS];
    return memcmp(read_ends(column, transfer->contacts.world, chunk,
                            plan_world(&transfer->state->plan), buffer),
                  planned + chunk.first, chunk.count * sizeof *planned) == 0;
}

static bool load_contacts(const struct transfer *transfer, struct range share)
{
    const struct state *state = transfer->state;
    struct contact_buffers buffers;
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes, state->precision) {
        struct contact_rows rows;
        read_contacts(&transfer->contacts, chunk, &buffers, &rows);
        if (!indices_match(transfer, transfer->contacts.a, state->plan.row_a, chunk) ||
            !indices_match(transfer, transfer->contacts.b, state->plan.row_b, chunk) ||
            !contact_loops(state)->load(&state->network, &rows, state->plan.row_slot + chunk.first,
                                        chunk.padded))
            return false;
    }
    return true;
}

static void clear_vacant_slots(const struct state *state, const struct member *share)
{
    const struct plan *plan = &state->plan;
    const struct range vacant = team_share(share, plan->contacts - plan_manifolds(plan), 1);
    for (size_t k = vacant.begin; k < vacant.end; k++)
        model_loops(state)->forms[FORM_GENERAL].clear(&state->network, plan->vacant_slots[k],
                                                      plan->vacant_slots[k] + 1);
}

static bool load_part(struct part *part, void *context)
{
    const struct transfer *transfer = context;
    const struct plan *plan = &transfer->state->plan;
    if (transfer->state->form == FORM_MANIFOLD)
        clear_vacant_slots(transfer->state, &part->share);
    part->result = !load_contacts(transfer, team_share(&part->share, plan->rows, MAX_LANES)) ||
                   !load_bodies(transfer, team_share(&part->share, plan->bodies, MAX_LANES));
    return true;
}

static inline void copy_quad(enum precision precision, real *quads, size_t to, size_t from)
{
    memcpy(real_address(precision, quads, to), real_address(precision, quads, from),
           QUAD * precision_bytes(precision));
}

static inline void clear_quad(enum precision precision, real *quads, size_t at)
{
    if (quads)
        memset(real_address(precision, quads, at), 0, QUAD * precision_bytes(precision));
}

static bool copy_walls(struct part *part, void *context)
{
    const struct state *state = context;
    const struct plan *plan = &state->plan;
    const struct network *net = &state->network;
    const struct range share = team_share(&part->share, plan->wall_copy_count, CACHE_LINE);
    for (size_t k = share.begin; k < share.end; k++) {
        size_t to = (plan_first_wall_copy(plan) + k) * QUAD, from = plan->wall_copies[k].source;
        IN_PRECISION(state->precision, {
            copy_quad(known, net->state, to, from);
            copy_quad(known, net->initial, to, from);
            clear_quad(known, net->moves, to);
        });
    }
    return true;
}

static bool begin_history(struct part *part, void *context)
{
    const struct state *state = context;
    const struct network *net = &state->network;
    const struct range bodies = team_share(&part->share, state_quads(state) * QUAD, CACHE_LINE);
    const struct range impulses =
        team_share(&part->share, net->slots * RIGID_CONTACT_OUTPUTS, CACHE_LINE);
    const void *kicked = state_address(state, net->state, bodies.begin);
    const size_t bytes = state_bytes(state, bodies.end - bodies.begin);
    memcpy(state_address(state, net->kicked, bodies.begin), kicked, bytes);
    memcpy(state_address(state, net->last_state, bodies.begin), kicked, bytes);
    memset(state_address(state, net->last_impulses, impulses.begin), 0,
           state_bytes(state, impulses.end - impulses.begin));
    return true;
}

bool state_load(struct transfer *transfer, struct dispatcher *dispatcher)
{
    struct state *state = transfer->state;
    struct network *net = &state->network;
    const struct contact_table *contacts = &transfer->contacts;
    net->warm = net->moves || has_warm_start(contacts);
    net->substep.rolls = contacts->in[CONTACT_ROLLING_RESISTANCE]->data != NULL;
    state->bounces = contacts->in[CONTACT_RESTITUTION]->data != NULL;
    state->prepared = state->warmed = false;
    net->has_surface_speed = !net->moves && contacts->in[CONTACT_SURFACE_SPEED]->data;
    clear_quad(state->precision, net->state, plan_void(&state->plan) * QUAD);
    clear_quad(state->precision, net->initial, plan_void(&state->plan) * QUAD);
    clear_quad(state->precision, net->moves, plan_void(&state->plan) * QUAD);
    return dispatch_job(dispatcher, load_part, transfer) == 0 &&
           dispatch_job(dispatcher, copy_walls, state) == 0 &&
           (!net->kicked || dispatch_job(dispatcher, begin_history, state) == 0);
}

static bool test_biases(struct part *part, void *context)
{
    const struct transfer *transfer = context;
    const struct range share = team_share(&part->share, transfer->contacts.count, MAX_LANES);
    struct contact_buffers buffers;
    EACH_CHUNK (chunk, share, 1, transfer->contacts.precision) {
        struct contact_rows rows;
        read_contacts(&transfer->contacts, chunk, &buffers, &rows);
        if (!offsets_are_in_range(&rows, chunk))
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
    EACH_CHUNK (chunk, share, 1, transfer->contacts.precision) {
        struct contact_rows rows;
        read_contacts(&transfer->contacts, chunk, &buffers, &rows);
        contact_loops(state)->change_biases(&state->network, &rows,
                                            state->plan.row_slot + chunk.first, chunk.count);
    }
    return true;
}

bool state_change_biases(struct transfer *transfer, struct dispatcher *dispatcher)
{
    return dispatch_job(dispatcher, test_biases, transfer) == 0 &&
           dispatch_job(dispatcher, change_biases, transfer) == 0;
}
