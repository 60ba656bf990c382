#include "transfer.h"

#include <string.h>

static bool load_bodies(const struct transfer *transfer, struct range share)
{
    const struct state *state = transfer->state;
    struct body_buffers buffers;
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes) {
        struct body_rows rows;
        uint8_t fixed[CHUNK_ROWS];
        read_bodies(&transfer->bodies, chunk, &buffers, &rows);
        flag_fixed(rows.in[BODY_INV_MASS], rows.in[BODY_INV_INERTIA], chunk.count, fixed);
        if (memcmp(fixed, state->plan.fixed + chunk.first, chunk.count) != 0 ||
            !model_loops(state)->load_bodies(&state->network, &rows,
                                             state->plan.number + chunk.first, chunk.padded))
            return false;
    }
    return true;
}

static bool indices_match(const carom_column *column, const uint32_t *planned, struct chunk chunk)
{
    uint32_t buffer[CHUNK_ROWS];
    return memcmp(column_read_indices(column, chunk.first, chunk.count, buffer),
                  planned + chunk.first, chunk.count * sizeof *planned) == 0;
}

static bool load_contacts(const struct transfer *transfer, struct range share)
{
    const struct state *state = transfer->state;
    struct contact_buffers buffers;
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes) {
        struct contact_rows rows;
        read_contacts(&transfer->contacts, chunk, &buffers, &rows);
        if (!indices_match(transfer->contacts.a, state->plan.a, chunk) ||
            !indices_match(transfer->contacts.b, state->plan.b, chunk) ||
            !contact_loops(state)->load(&state->network, &rows, state->plan.slot + chunk.first,
                                        chunk.padded))
            return false;
    }
    return true;
}

static bool load_part(struct part *part, void *context)
{
    const struct transfer *transfer = context;
    const struct plan *plan = &transfer->state->plan;
    part->result = !load_contacts(transfer, team_share(&part->share, plan->contacts, MAX_LANES)) ||
                   !load_bodies(transfer, team_share(&part->share, plan->bodies, MAX_LANES));
    return true;
}

static bool copy_walls(struct part *part, void *context)
{
    const struct state *state = context;
    const struct plan *plan = &state->plan;
    const struct network *net = &state->network;
    const struct range share = team_share(&part->share, plan->wall_copy_count, CACHE_LINE);
    for (size_t k = share.begin; k < share.end; k++) {
        size_t to = (plan_first_wall_copy(plan) + k) * QUAD, from = plan->wall_copies[k].source;
        memcpy(net->state + to, net->state + from, QUAD * sizeof(real));
        memcpy(net->initial + to, net->initial + from, QUAD * sizeof(real));
    }
    return true;
}

bool state_load(struct transfer *transfer, struct dispatcher *dispatcher)
{
    struct state *state = transfer->state;
    struct network *net = &state->network;
    net->warm = has_warm_start(&transfer->contacts);
    state->prepared = false;
    memset(net->state + plan_void(&state->plan) * QUAD, 0, QUAD * sizeof(real));
    memset(net->initial + plan_void(&state->plan) * QUAD, 0, QUAD * sizeof(real));
    return dispatch_job(dispatcher, load_part, transfer) == 0 &&
           dispatch_job(dispatcher, copy_walls, state) == 0;
}

static void store_bodies(const struct transfer *transfer, struct range share)
{
    const struct state *state = transfer->state;
    chunk_buffer buffers[BODY_OUTPUTS];
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes) {
        const uint8_t *fixed = state->plan.fixed + chunk.first;
        bool has_wall = memchr(fixed, 1, chunk.count) != NULL;
        struct body_rows rows;
        for (size_t k = 0; k < BODY_OUTPUTS; k++)
            rows.out[k] =
                has_wall ? buffers[k] : output_target(transfer->bodies.out[k], chunk, buffers[k]);
        model_loops(state)->store_bodies(&state->network, &rows, state->plan.number + chunk.first,
                                         chunk.padded);
        write_bodies(&transfer->bodies, chunk.first, chunk.count, &rows, fixed);
    }
}

static void store_contacts(const struct transfer *transfer, struct range share)
{
    const struct state *state = transfer->state;
    const carom_output *const *out = transfer->contacts.out;
    if (!out[0]->data && !out[1]->data)
        return;
    chunk_buffer buffers[CONTACT_OUTPUTS];
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes) {
        struct contact_rows rows;
        for (size_t k = 0; k < CONTACT_OUTPUTS; k++)
            rows.out[k] = output_target(out[k], chunk, buffers[k]);
        contact_loops(state)->store(&state->network, &rows, state->plan.slot + chunk.first,
                                    chunk.padded);
        for (size_t k = 0; k < CONTACT_OUTPUTS; k++)
            output_write(out[k], chunk.first, chunk.count, rows.out[k]);
    }
}

/* An impulse that is not finite spoils its bodies for good, so they are all that is tested. */
static bool test_part(struct part *part, void *context)
{
    const struct state *state = context;
    const struct range share = team_share(&part->share, state->plan.bodies, MAX_LANES);
    part->result = !model_loops(state)->all_finite(state->network.state + share.begin * QUAD,
                                                   (share.end - share.begin) * QUAD);
    return true;
}

static bool store_part(struct part *part, void *context)
{
    const struct transfer *transfer = context;
    const struct plan *plan = &transfer->state->plan;
    store_bodies(transfer, team_share(&part->share, plan->bodies, MAX_LANES));
    store_contacts(transfer, team_share(&part->share, plan->contacts, MAX_LANES));
    return true;
}

bool state_store(struct transfer *transfer, struct dispatcher *dispatcher)
{
    return dispatch_job(dispatcher, test_part, transfer->state) == 0 &&
           dispatch_job(dispatcher, store_part, transfer) == 0;
}
