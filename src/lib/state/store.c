/* From a state into the caller's outputs. */
#include "transfer.h"

/* Their velocities, or else their movements. */
static void store_bodies(const struct transfer *transfer, bool moves, struct range share)
{
    const struct state *state = transfer->state;
    const struct space *space = state->space;
    const enum body_output *outputs = moves ? space->out_move : space->out_velocity;
    const real *quads = moves ? state->network.moves : state->network.state;
    chunk_buffer buffers[MOST_VELOCITIES];
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes, state->precision) {
        const uint8_t *kinds = state->plan.fixed + chunk.first;
        const bool direct = are_all_free(kinds, chunk.count);
        real *by_axis[MOST_VELOCITIES], *results[BODY_OUTPUTS];
        for (size_t k = 0; k < space->velocities; k++)
            results[outputs[k]] = by_axis[k] =
                direct ? output_target(transfer->bodies.out[outputs[k]], chunk, buffers[k])
                       : buffers[k];
        for (size_t k = 0; k < space->velocities; k += 3)
            model_loops(state)->store_bodies(state_address(state, quads, axis_offset(k)),
                                             by_axis + k, state->plan.number + chunk.first,
                                             chunk.padded);
        write_bodies(&transfer->bodies, moves, results, chunk, kinds);
    }
}

static bool store_contacts(struct range share, void *context)
{
    const struct transfer *transfer = context;
    const struct state *state = transfer->state;
    const struct contact_table *table = &transfer->contacts;
    if (!table->wanted)
        return true;
    const unsigned left_out = !state->steps                     ? STEP_OUTPUTS
                              : table->wanted & ROLLING_OUTPUTS ? 0
                                                                : ROLLING_OUTPUTS;
    chunk_buffer buffers[CONTACT_OUTPUTS];
    struct contact_rows rows;
    rows.out[OUT_JR] = rows.out[OUT_JR_X] = NULL;
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes, state->precision) {
        EACH_COLUMN (k, state->space->contact_outputs & ~left_out)
            rows.out[k] = output_target(table->out[k], chunk, buffers[k]);
        contact_loops(state)->store(&state->network, &rows, state->plan.row_slot + chunk.first,
                                    chunk.padded);
        EACH_COLUMN (k, table->wanted)
            output_write(table->out[k], chunk.first, chunk.count, chunk.precision, rows.out[k]);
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
    const size_t first = bodies.begin * body_reals(state),
                 count = (bodies.end - bodies.begin) * body_reals(state);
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
    store_bodies(transfer, false, bodies);
    if (transfer->state->steps)
        store_bodies(transfer, true, bodies);
    return true;
}

bool state_store(struct transfer *transfer, struct dispatcher *dispatcher)
{
    const struct plan *plan = &transfer->state->plan;
    return dispatch_job(dispatcher, test_part, transfer->state) == 0 &&
           dispatch_range(dispatcher, plan->bodies, PIECE_ROWS, store_body_outputs, transfer) &&
           dispatch_range(dispatcher, plan->rows, PIECE_ROWS, store_contacts, transfer);
}
