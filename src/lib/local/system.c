/* A local problem, as the selector and the methods see it. */
#include "local.h"

#include <math.h>

const struct model *local_model(size_t dimensions)
{
    static const struct space spaces[] = {
        {.dimensions = 2, .velocities = 2, .impulses = 2, .quads = 1},
        {.dimensions = 3, .velocities = 3, .impulses = 3, .quads = 1}};
    static const struct model models[] = {
        {.name = "local_2d", .space = &spaces[0], .index = MODEL_LOCAL_2D},
        {.name = "local_3d", .space = &spaces[1], .index = MODEL_LOCAL_3D}};
    return &models[dimensions - 2];
}

/* Of a slot's row, whose blocks count from 0 at the diagonal. */
static size_t block_index(const struct state *state, size_t slot, size_t block)
{
    const size_t lanes = state->plan.lanes;
    return state->stores->network.row_starts[slot / lanes] + block * lanes;
}

static double entry_of(const struct state *state, size_t slot, size_t block, size_t entry)
{
    const size_t d = state->space->dimensions, lanes = state->plan.lanes;
    return state_value(state, state->stores->network.blocks,
                       block_index(state, slot, block) * d * d + entry * lanes + slot % lanes);
}

/* Takes W r + q, summed in doubles, from the contact's u. */
static void leave_error_in_u(const struct state *state, size_t slot, struct local_contact *contact)
{
    const struct network *net = &state->stores->network;
    const size_t d = state->space->dimensions, lanes = state->plan.lanes,
                 end = block_index(state, slot + lanes, 0);
    for (size_t k = 0; k < d; k++)
        contact->u[k] -= contact->q[k];
    for (size_t block = 0, index; (index = block_index(state, slot, block)) < end; block++) {
        const size_t body = block == 0 ? slot * QUAD : net->ends[index + slot % lanes];
        for (size_t k = 0; k < d * d; k++)
            contact->u[k / d] -=
                entry_of(state, slot, block, k) * state_value(state, net->state, body + k % d);
    }
}

/* In single precision, sweeps can settle where the rounded u is 0 and the true one is not. As with
 * drift, that matters only under a load, and along the tangents only where they stick. */
static double hidden_residual(const struct transfer *transfer)
{
    const double on_the_cone = 0.999;
    const struct state *state = transfer->state;
    double most = 0;
    if (state->precision == PRECISION_DOUBLE)
        return 0;
    local_find_velocities(state);
    for (size_t row = 0; row < state->plan.rows; row++) {
        struct local_contact c = local_results(state, row);
        if (c.r[0] == 0)
            continue;
        leave_error_in_u(state, state->plan.row_slot[row], &c);
        const bool sticks =
            sqrt(c.r[1] * c.r[1] + c.r[2] * c.r[2]) < on_the_cone * c.friction * c.r[0];
        most = fmax(most, fmax(fabs(c.u[0]), sticks ? sqrt(c.u[1] * c.u[1] + c.u[2] * c.u[2]) : 0));
    }
    return most;
}

/* Without bodies, what they take up shows only in u. A body that takes up a share s of an impulse
 * changes u by about s^2 of what the contact's own stiffness would, hence the root. */
static void examine(const struct transfer *transfer, double *snapshot, bool has_snapshot,
                    struct examination *found)
{
    const struct state *state = transfer->state;
    const size_t d = state->space->dimensions;
    double most = 0, work = 0;
    local_find_velocities(state);
    for (size_t row = 0; row < state->plan.rows; row++, snapshot += d) {
        const struct point at = point_of_row(state, row);
        const double kn = entry_of(state, at.slot, 0, 0),
                     rounding = at.store->loops->progress(&at.store->network, at.slot).rounding;
        const struct local_contact now = local_results(state, row);
        for (size_t k = 0; k < d; k++) {
            const double change = has_snapshot ? now.u[k] - snapshot[k] : 0;
            most = fmax(most, (fabs(change) - 2 * rounding) / kn);
            work += now.r[k] * change;
            snapshot[k] = now.u[k];
        }
    }
    exact_sum_add(&found->taken_up, sqrt(most * found->rising.rise));
    exact_sum_add(&found->forcing_explained, fabs(work));
}

const struct system system_local = {
    .drifts = false, .hidden_residual = hidden_residual, .examine = examine};
