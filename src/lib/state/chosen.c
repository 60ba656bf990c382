#include "chosen.h"

#include <math.h>

static const char table[] = "chosen";

static const uint32_t *read_rows(const struct state *state, const carom_chosen_bodies *chosen,
                                 struct chunk chunk, uint32_t *buffer)
{
    return read_ends(&chosen->rows, state->world, chunk, plan_world(&state->plan), buffer);
}

carom_status chosen_check(const struct state *state, const carom_chosen_bodies *chosen,
                          struct error *error)
{
    const struct plan *plan = &state->plan;
    carom_status status =
        struct_check(chosen, offsetof(carom_chosen_bodies, states) + sizeof(void *), sizeof *chosen,
                     table, error);
    if (status != CAROM_OK || chosen->count == 0)
        return status;
    if (!chosen->states)
        return error_set(error, CAROM_BAD_ARGUMENT, (struct place){table, "states", CAROM_NO_ROW},
                         "states is missing");
    status = indices_check(&chosen->rows, table, "rows", error);
    const struct range all = {0, status == CAROM_OK ? chosen->count : 0};
    EACH_CHUNK (chunk, all, 1, state->precision) {
        uint32_t buffer[CHUNK_ROWS];
        const uint32_t *rows = read_rows(state, chosen, chunk, buffer);
        for (size_t k = 0; k < chunk.count; k++) {
            const bool is_world = state->world != CAROM_NO_WORLD && rows[k] == plan_world(plan);
            if (is_world || (rows[k] < plan->bodies && plan->fixed[rows[k]] != ROW_UNUSED))
                continue;
            return error_set(error, CAROM_BAD_VALUE, (struct place){table, "rows", chunk.first + k},
                             "%.0f is not the row of a body; there are %zu rows, numbered from 0",
                             column_value(&chosen->rows, chunk.first + k), plan->bodies);
        }
    }
    return status;
}

void chosen_read(const struct state *state, const carom_chosen_bodies *chosen)
{
    const struct network *net = &state->network;
    const struct range all = {0, chosen->count};
    EACH_CHUNK (chunk, all, 1, state->precision) {
        uint32_t buffer[CHUNK_ROWS];
        const uint32_t *rows = read_rows(state, chosen, chunk, buffer);
        for (size_t k = 0; k < chunk.count; k++) {
            const size_t body = state->plan.number[rows[k]];
            const real *v = state_address(state, net->state, body),
                       *d = net->moves ? state_address(state, net->moves, body) : column_of_zeros;
            /* Adding 0 keeps a zero's sign from showing which kernel ran. */
            IN_PRECISION(state->precision,
                         chosen->states[chunk.first + k] = (carom_body_state){
                             real_at(known, v, 0) + 0.0, real_at(known, v, 1) + 0.0,
                             real_at(known, v, 2) + 0.0, real_at(known, d, 0) + 0.0,
                             real_at(known, d, 1) + 0.0, real_at(known, d, 2) + 0.0});
        }
    }
}

static carom_status check_velocities(const carom_chosen_bodies *chosen, enum precision precision,
                                     struct error *error)
{
    for (size_t row = 0; row < chosen->count; row++) {
        const carom_body_state *given = &chosen->states[row];
        const double v[] = {given->vx, given->vy, given->omega};
        for (size_t k = BODY_VX; k <= BODY_OMEGA; k++)
            if (!(fabs(v[k]) <= precision_max(precision)))
                return error_set(error, CAROM_BAD_VALUE,
                                 (struct place){table, body_column_names[k], row},
                                 "%s is %.8g; it must be finite in %s precision",
                                 body_column_names[k], v[k], precision_name(precision));
    }
    return CAROM_OK;
}

static inline void write_velocity(enum precision precision, const struct network *net, size_t body,
                                  const carom_body_state *given)
{
    const double v[] = {given->vx, given->vy, given->omega};
    for (size_t k = BODY_VX; k <= BODY_OMEGA; k++) {
        const double before = real_at(precision, net->state, body + k),
                     now = real_rounded(precision, v[k]);
        /* A step's next warm start repeats the change since `initial`, which must leave this out.
         */
        if (net->moves)
            real_put(precision, net->initial, body + k,
                     real_at(precision, net->initial, body + k) +
                         real_rounded(precision, now - before));
        real_put(precision, net->state, body + k, now);
    }
}

carom_status chosen_write(struct state *state, const carom_chosen_bodies *chosen,
                          struct error *error)
{
    const carom_status status = check_velocities(chosen, state->precision, error);
    const struct range all = {0, status == CAROM_OK ? chosen->count : 0};
    EACH_CHUNK (chunk, all, 1, state->precision) {
        uint32_t buffer[CHUNK_ROWS];
        const uint32_t *rows = read_rows(state, chosen, chunk, buffer);
        for (size_t k = 0; k < chunk.count; k++)
            if (state->plan.fixed[rows[k]] == ROW_FREE)
                IN_PRECISION(state->precision,
                             write_velocity(known, &state->network, state->plan.number[rows[k]],
                                            &chosen->states[chunk.first + k]));
    }
    return status;
}
