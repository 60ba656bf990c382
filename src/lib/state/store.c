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

static bool store_contacts(struct range share, void *context)
{
    const struct transfer *transfer = context;
    const struct state *state = transfer->state;
    const carom_output *const *out = transfer->contacts.out;
    size_t outputs = CONTACT_OUTPUTS;
    while (outputs > 0 && !out[outputs - 1]->data)
        outputs--;
    if (outputs == 0)
        return true;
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
    return true;
}

static void test_totals(const struct visitor *self, struct part *part, int pass, struct batch batch)
{
    (void)pass;
    const struct state *state = self->context;
    if (!contact_loops(state)->totals_are_finite(&state->network, batch.begin, batch.end))
        part->result = 1;
}

/* An impulse that is not finite spoils its bodies for good, so a solve need test only those. */
static bool test_part(struct part *part, void *context)
{
    const struct state *state = context;
    const struct network *net = &state->network;
    const struct range bodies = team_share(&part->share, state->plan.bodies, MAX_LANES);
    const size_t first = bodies.begin * QUAD, count = (bodies.end - bodies.begin) * QUAD;
    part->result =
        !model_loops(state)->all_in_range(FINITE, state_address(state, net->state, first), count) ||
        (net->moves &&
         !model_loops(state)->all_in_range(FINITE, state_address(state, net->moves, first), count));
    if (net->moves)
        state_visit_own(state, part, &(struct visitor){.visit = test_totals, .context = context});
    return true;
}

static bool store_body_outputs(struct range bodies, void *context)
{
    const struct transfer *transfer = context;
    const struct network *net = &transfer->state->network;
    store_bodies(transfer, net->state, OUT_VX, bodies);
    if (net->moves)
        store_bodies(transfer, net->moves, OUT_DX, bodies);
    return true;
}

bool state_store(struct transfer *transfer, struct dispatcher *dispatcher)
{
    const struct plan *plan = &transfer->state->plan;
    return dispatch_job(dispatcher, test_part, transfer->state) == 0 &&
           dispatch_range(dispatcher, plan->bodies, PIECE_ROWS, store_body_outputs, transfer) &&
           dispatch_range(dispatcher, plan->rows, PIECE_ROWS, store_contacts, transfer);
}
