#include "system.h"

#include "lib/state/drift.h"

#include <math.h>

/* Such an axis is a wall, whatever its speed. */
static bool is_locked(const struct state *state, size_t body, size_t axis)
{
    const struct network *net = &state->network;
    if (axis < state->space->dimensions)
        return state_value(state, net->state, body + QUAD - 1) == 0;
    return net->tensors ? state_value(state, net->tensors, body + axis - MOST_AXES) == 0
                        : state_value(state, net->initial, body + body_reals(state) - 1) == 0;
}

/* One component of a moment, less what a hinge about an oblique axis takes of it. */
static double turning_moment(const struct state *state, size_t body, const double *moment,
                             size_t spin)
{
    static const size_t entries[MOST_SPINS][MOST_SPINS] = {{0, 3, 4}, {3, 1, 5}, {4, 5, 2}};
    const struct network *net = &state->network;
    if (!net->tensors)
        return moment[spin];
    double sum = 0;
    for (size_t k = 0; k < MOST_SPINS; k++)
        sum += moment[k] * state_value(state, net->tensors, body + axis_offset(entries[spin][k]));
    return sum / state_value(state, net->initial, body + body_reals(state) - 1);
}

static void examine_body(const struct state *state, size_t row, double *earlier, bool has_snapshot,
                         struct examination *found)
{
    const struct space *space = state->space;
    const struct drift *sums = &state_drift(state)[row];
    const size_t body = body_offset(state, state->plan.number[row]);
    double change[MOST_VELOCITIES] = {0}, forcing = 0, taken_up = 0, work_now = 0,
           work_at_first = 0;
    for (size_t axis = 0; axis < space->velocities; axis++) {
        const double impulse = sums->along[drift_place(space, axis)];
        change[axis] = has_snapshot ? impulse - earlier[axis] : 0;
        earlier[axis] = impulse;
    }
    for (size_t axis = 0; axis < space->velocities; axis++) {
        if (is_locked(state, body, axis))
            continue;
        const double now = state_value(state, state->network.state, body + axis_offset(axis)),
                     first = state_value(state, state->network.initial, body + axis_offset(axis));
        forcing += earlier[axis] * now;
        work_now += change[axis] * now;
        work_at_first += change[axis] * first;
        if (axis < space->dimensions)
            taken_up += fabs(change[axis]);
        else if (sums->longest_arm > 0)
            taken_up += fabs(turning_moment(state, body, change + space->dimensions,
                                            axis - space->dimensions)) /
                        sums->longest_arm;
    }
    exact_sum_add(&found->forcing, forcing);
    exact_sum_add(&found->taken_up, taken_up);
    exact_sum_add(&found->forcing_explained, fabs(work_now) + fabs(work_at_first));
}

static void examine_bodies(const struct transfer *transfer, double *snapshot, bool has_snapshot,
                           struct examination *found)
{
    const struct state *state = transfer->state;
    drift_sum_impulses(transfer);
    for (size_t row = 0; row < state->plan.bodies; row++)
        if (state_counts_body(state, row))
            examine_body(state, row, snapshot + row * state->space->velocities, has_snapshot,
                         found);
}

const struct system system_of_bodies = {
    .drifts = true, .hidden_residual = drift_where_it_matters, .examine = examine_bodies};
