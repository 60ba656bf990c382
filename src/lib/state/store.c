/* From a state into the caller's outputs. */
#include "transfer.h"

/* Three outputs, from one of the network's arrays of bodies. */
static void store_bodies(const struct transfer *transfer, const real *quads, size_t first_output,
                         struct range share)
{
    const struct state *state = transfer->state;
    const carom_output *const *out = transfer->bodies.out + first_output;
    chunk_buffer buffers[RIGID_BODY_OUTPUTS];
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes, state->precision) {
        const uint8_t *kinds = state->plan.fixed + chunk.first;
        const bool direct = are_all_free(kinds, chunk.count);
        real *results[RIGID_BODY_OUTPUTS];
        for (size_t k = 0; k < RIGID_BODY_OUTPUTS; k++)
            results[k] = direct ? output_target(out[k], chunk, buffers[k]) : buffers[k];
        model_loops(state)->store_bodies(quads, results, state->plan.number + chunk.first,
                                         chunk.padded);
        write_bodies(&transfer->bodies, first_output, results, chunk, kinds);
    }
}

static void store_contacts(const struct transfer *transfer, struct range share)
{
    const struct state *state = transfer->state;
    const carom_output *const *out = transfer->contacts.out;
    size_t outputs = CONTACT_OUTPUTS;
    while (outputs > 0 && !out[outputs - 1]->data)
        outputs--;
    if (outputs == 0)
        return;
    chunk_buffer buffers[CONTACT_OUTPUTS];
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes, state->precision) {
        struct contact_rows rows;
        for (size_t k = 0; k < CONTACT_OUTPUTS; k++)
            rows.out[k] =
                k < OUT_JR || outputs > OUT_JR ? output_target(out[k], chunk, buffers[k]) : NULL;
        contact_loops(state)->store(&state->network, &rows, state->plan.row_slot + chunk.first,
                                    chunk.padded);
        for (size_t k = 0; k < outputs; k++)
            output_write(out[k], chunk.first, chunk.count, chunk.precision, rows.out[k]);
    }
}

/* An impulse that is not finite spoils its bodies for good, so a solve need test only those. */
static bool test_part(struct part *part, void *context)
{
    const struct state *state = context;
    const struct network *net = &state->network;
    const struct range bodies = team_share(&part->share, state->plan.bodies, MAX_LANES);
    const size_t first = bodies.begin * QUAD, count = (bodies.end - bodies.begin) * QUAD;
    bool good = model_loops(state)->all_in_range(FINITE, state_address(state, net->state, first), count);
    if (net->moves) {
        const struct range slots = team_share(&part->share, state->plan.slots, MAX_LANES);
        good = good && model_loops(state)->all_in_range(FINITE, state_address(state, net->moves, first), count) &&
               contact_loops(state)->totals_are_finite(net, slots.begin, slots.end);
    }
    part->result = !good;
    return true;
}

static bool store_part(struct part *part, void *context)
{
    const struct transfer *transfer = context;
    const struct state *state = transfer->state;
    const struct range bodies = team_share(&part->share, state->plan.bodies, MAX_LANES);
    store_bodies(transfer, state->network.state, OUT_VX, bodies);
    if (state->network.moves)
        store_bodies(transfer, state->network.moves, OUT_DX, bodies);
    store_contacts(transfer, team_share(&part->share, state->plan.rows, MAX_LANES));
    return true;
}

bool state_store(struct transfer *transfer, struct dispatcher *dispatcher)
{
    return dispatch_job(dispatcher, test_part, transfer->state) == 0 &&
           dispatch_job(dispatcher, store_part, transfer) == 0;
}
