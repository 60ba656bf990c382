/* From a state into the caller's outputs. */
#include "transfer.h"

#include "by_kind.h"

/* A trial writes nothing, and only finds whether the results fit their outputs. */
struct storing {
    const struct transfer *transfer;
    bool is_trial;
    struct error *error; /* may be null */
};

/* Their velocities, or else their movements. */
static bool store_bodies(const struct storing *storing, bool moves, struct range share)
{
    const struct transfer *transfer = storing->transfer;
    const struct state *state = transfer->state;
    const struct space *space = state->space;
    const enum body_output *outputs = moves ? space->out_move : space->out_velocity;
    const real *quads = moves ? state->network.moves : state->network.state;
    const column_mask narrow =
        narrow_body_outputs(&transfer->bodies) & (moves ? MOVE_OUTPUTS : ~MOVE_OUTPUTS);
    chunk_buffer buffers[MOST_VELOCITIES];
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes, state->precision) {
        const uint8_t *roles = state->plan.fixed + chunk.first;
        const bool direct = !storing->is_trial && are_all_free(roles, chunk.count);
        real *by_axis[MOST_VELOCITIES], *results[BODY_OUTPUTS];
        for (size_t k = 0; k < space->velocities; k++)
            results[outputs[k]] = by_axis[k] =
                direct ? output_target(transfer->bodies.out[outputs[k]], chunk, buffers[k])
                       : buffers[k];
        for (size_t k = 0; k < space->velocities; k += 3)
            state->body_loops->store_bodies(state_address(state, quads, axis_offset(k)),
                                            by_axis + k, state->plan.number + chunk.first,
                                            chunk.padded);
        if (!storing->is_trial)
            write_bodies(&transfer->bodies, moves, results, chunk, roles);
        else if (bodies_that_fit(&transfer->bodies, narrow, results, chunk, storing->error) <
                 chunk.count)
            return false;
    }
    return true;
}

static bool store_contacts(struct range share, void *context)
{
    const struct storing *storing = context;
    const struct state *state = storing->transfer->state;
    const struct contact_table *table = &storing->transfer->contacts;
    if (!table->wanted)
        return true;
    const column_mask outputs = state->space->contact_outputs & state->model->contact_outputs &
                                ~(table->wanted & ROLLING_OUTPUTS ? 0 : ROLLING_OUTPUTS);
    chunk_buffer buffers[CONTACT_OUTPUTS];
    struct contact_rows rows;
    rows.out[OUT_JR] = rows.out[OUT_JR_X] = NULL;
    EACH_CHUNK (chunk, share, state->variant.kernel->lanes, state->precision) {
        EACH_COLUMN (k, outputs)
            rows.out[k] =
                storing->is_trial ? buffers[k] : output_target(table->out[k], chunk, buffers[k]);
        store_by_kind(state, &rows, outputs, chunk);
        if (storing->is_trial && contacts_that_fit(table, narrow_contact_outputs(table), rows.out,
                                                   chunk, storing->error) < chunk.count)
            return false;
        EACH_COLUMN (k, storing->is_trial ? 0 : table->wanted)
            output_write(table->out[k], chunk.first, chunk.count, chunk.precision, rows.out[k]);
    }
    return true;
}

static double test_totals(const struct contact_store *store, struct batch batch, void *context)
{
    (void)context;
    return !store->loops->totals_are_finite(&store->network, batch.begin, batch.end);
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
        !state->body_loops->all_in_range(FINITE, state_address(state, net->state, first), count) ||
        (net->moves &&
         !state->body_loops->all_in_range(FINITE, state_address(state, net->moves, first), count));
    if (net->moves && state_visit_own(state, part, test_totals, NULL) != 0)
        part->result = 1;
    return true;
}

static bool store_body_outputs(struct range bodies, void *context)
{
    const struct storing *storing = context;
    return store_bodies(storing, false, bodies) &&
           (!storing->transfer->state->network.moves || store_bodies(storing, true, bodies));
}

static bool store_all(struct storing storing, struct dispatcher *dispatcher)
{
    const struct plan *plan = &storing.transfer->state->plan;
    return dispatch_range(dispatcher, plan->bodies, PIECE_ROWS, store_body_outputs, &storing) &&
           dispatch_range(dispatcher, plan->rows, PIECE_ROWS, store_contacts, &storing);
}

static bool has_narrow_outputs(const struct transfer *transfer)
{
    return narrow_body_outputs(&transfer->bodies) || narrow_contact_outputs(&transfer->contacts);
}

bool state_store(struct transfer *transfer, struct dispatcher *dispatcher)
{
    const bool fits = dispatch_job(dispatcher, test_part, transfer->state) == 0 &&
                      (!has_narrow_outputs(transfer) ||
                       store_all((struct storing){transfer, .is_trial = true}, dispatcher));
    return ranks_agree(transfer->state->ranks, fits) &&
           store_all((struct storing){transfer, .is_trial = false}, dispatcher);
}

bool state_results_fit(const struct transfer *transfer, struct error *error)
{
    const struct plan *plan = &transfer->state->plan;
    struct storing trial = {transfer, true, error};
    return !has_narrow_outputs(transfer) ||
           (store_body_outputs((struct range){0, plan->bodies}, &trial) &&
            store_contacts((struct range){0, plan->rows}, &trial));
}
