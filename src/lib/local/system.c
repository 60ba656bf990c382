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
        const struct network *net = &at.store->network;
        const size_t lanes = state->plan.lanes;
        const double kn = state_value(state, net->blocks,
                                      net->row_starts[at.slot / lanes] * d * d + at.slot % lanes),
                     rounding = at.store->loops->progress(net, at.slot).rounding;
        const struct local_contact now = local_results(state, row);
        for (size_t k = 0; k < d; k++) {
            const double change = has_snapshot ? now.u[k] - snapshot[k] : 0;
            most = fmax(most, (fabs(change) - 2 * rounding) / kn);
            work += now.r[k] * change;
            snapshot[k] = now.u[k];
        }
    }
    found->taken_up += sqrt(most * found->largest_rise);
    found->forcing_explained += fabs(work);
}

const struct system system_local = {.drifts = false, .examine = examine};
