/* From the caller's bodies into a state, with the copies of walls. */
#include "transfer.h"

#include <string.h>

static bool load_bodies(struct range share, void *context)
{
    const struct transfer *transfer = context;
    struct state *state = transfer->state;
    column_mask idle = transfer->bodies.given & LIMIT_COLUMNS & ~atomic_load(&state->acting_limits);
    struct body_buffers buffers;
    EACH_TABLE_CHUNK (chunk, share, state->variant.kernel->lanes, &transfer->bodies) {
        struct body_rows rows;
        uint8_t roles[CHUNK_ROWS];
        read_bodies(&transfer->bodies, chunk, &buffers, &rows);
        roles_of_rows(&transfer->bodies, chunk, &rows, roles);
        EACH_COLUMN (k, idle) {
            if (memcmp(rows.in[k], column_of_zeros, state_bytes(state, chunk.count)) != 0)
                idle &= ~(atomic_fetch_or(&state->acting_limits, COLUMN(k)) | COLUMN(k));
        }
        if (memcmp(roles, state->plan.fixed + chunk.first, chunk.count) != 0 ||
            !state->body_loops->load_bodies(&state->network, &rows,
                                            state->plan.number + chunk.first, chunk.padded))
            return false;
    }
    return true;
}

/* `bytes` is a constant in each caller, so that these are a few moves. */
static inline void copy_wall_bytes(const struct state *state, struct range share, size_t bytes)
{
    const struct plan *plan = &state->plan;
    const struct network net = state->network;
    for (size_t k = share.begin; k < share.end; k++) {
        const size_t to = (plan_first_wall_copy(plan) + k) * bytes,
                     from = plan->wall_copies[k].source * (bytes / NUMBER_SCALE);
        memcpy((char *)net.state + to, (char *)net.state + from, bytes);
        memcpy((char *)net.initial + to, (char *)net.initial + from, bytes);
        if (net.moves)
            memset((char *)net.moves + to, 0, bytes);
        if (net.tensors)
            memset((char *)net.tensors + to, 0, bytes);
        if (net.dampings)
            memcpy((char *)net.dampings + to, (char *)net.dampings + from, bytes);
        if (net.caps)
            memcpy((char *)net.caps + to, (char *)net.caps + from, bytes);
    }
}

static bool copy_walls(struct range share, void *context)
{
    const struct state *state = context;
    const size_t least = QUAD * sizeof(float), bytes = state_bytes(state, body_reals(state));
    if (bytes == least)
        copy_wall_bytes(state, share, least);
    else if (bytes == 2 * least)
        copy_wall_bytes(state, share, 2 * least);
    else
        copy_wall_bytes(state, share, 4 * least);
    return true;
}

static void clear_void(const struct state *state)
{
    const struct network *net = &state->network;
    real *const arrays[] = {net->state,   net->initial,  net->moves,
                            net->tensors, net->dampings, net->caps};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        if (arrays[k])
            memset(state_address(state, arrays[k], plan_void(&state->plan) * body_reals(state)), 0,
                   state_bytes(state, body_reals(state)));
}

static bool load_with_limits(struct transfer *transfer, struct dispatcher *dispatcher,
                             column_mask limits)
{
    struct state *state = transfer->state;
    struct network *net = &state->network;
    net->dampings =
        limits & COLUMNS(BODY_LINEAR_DAMPING, BODY_ANGULAR_DAMPING) ? state->dampings : NULL;
    net->caps = limits & COLUMNS(BODY_MAX_SPEED, BODY_LOCKS) ? state->caps : NULL;
    net->has_locks = limits & COLUMN(BODY_LOCKS);
    atomic_store_explicit(&state->acting_limits, 0, memory_order_relaxed);
    clear_void(state);
    return dispatch_range(dispatcher, state->plan.bodies, PIECE_ROWS, load_bodies, transfer);
}

/* An engine gives every limit, though most are 0 throughout. This leaves out those that were so
 * last time, and loads again if it was wrong to. */
bool state_load_bodies(struct transfer *transfer, struct dispatcher *dispatcher)
{
    struct state *state = transfer->state;
    const column_mask guess = atomic_load(&state->acting_limits) & transfer->bodies.given;
    if (!load_with_limits(transfer, dispatcher, guess))
        return false;
    const column_mask found = atomic_load(&state->acting_limits);
    return (!(found & ~guess) || load_with_limits(transfer, dispatcher, found)) &&
           dispatch_range(dispatcher, state->plan.wall_copy_count, PIECE_ROWS, copy_walls, state);
}

/* A rank with no fast contact may still have part of a cluster, or the only kick. */
bool state_load_for_bounce(struct transfer *transfer, struct dispatcher *dispatcher)
{
    struct state *state = transfer->state;
    state->has_fast_contacts = on_any_rank(state->ranks, state->has_fast_contacts);
    if (!state->has_fast_contacts)
        return true;
    struct network *net = &state->network;
    const struct network own = *net;
    net->initial = own.before_step;
    net->state = own.after_kick;
    net->moves = state->bounce_room; /* a load clears them */
    const bool good = state_load_bodies(transfer, dispatcher);
    *net = own;
    return good;
}

/* A load has already damped and locked them. */
double state_energy_before(struct transfer *transfer, struct dispatcher *dispatcher)
{
    const struct state *state = transfer->state;
    const column_mask given = transfer->bodies.given;
    if (!(given & LIMIT_COLUMNS))
        return state_energy(state, state->network.initial);
    transfer->bodies.given &= ~LIMIT_COLUMNS;
    state_load_bodies(transfer, dispatcher);
    const double energy = state_energy(state, state->network.initial);
    transfer->bodies.given = given;
    state_load_bodies(transfer, dispatcher);
    return energy;
}
