#include "chosen.h"

#include <math.h>

static const char table[] = "chosen";

static const uint32_t *read_rows(const struct state *state, const carom_chosen_bodies *chosen,
                                 struct chunk chunk, uint32_t *buffer)
{
    return read_ends(&chosen->rows, state->world, chunk, plan_world(&state->plan), buffer);
}

_Static_assert(sizeof(carom_body_state) == 6 * sizeof(double) &&
                   sizeof(carom_body_state_3d) == 12 * sizeof(double),
               "a body's state is its velocities, then its movements");

static char *states_of(const struct state *state, const carom_chosen_bodies *chosen)
{
    if (state->space == &space_2d)
        return (char *)chosen->states;
    return chosen->size < sizeof *chosen ? NULL : (char *)chosen->states_3d;
}

/* Runs a statement with the count of velocities, and the precision, as constants. */
#define IN_SPACE(state, ...)                                                                       \
    do {                                                                                           \
        if ((state)->space == &space_3d) {                                                         \
            const size_t velocities = 6;                                                           \
            IN_PRECISION((state)->precision, __VA_ARGS__);                                         \
        } else {                                                                                   \
            const size_t velocities = 3;                                                           \
            IN_PRECISION((state)->precision, __VA_ARGS__);                                         \
        }                                                                                          \
    } while (0)

static inline double *state_at(char *states, size_t velocities, size_t row)
{
    return (double *)(states + row * 2 * velocities * sizeof(double));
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
    const char *name = state->space == &space_3d ? "states_3d" : "states";
    if (!states_of(state, chosen))
        return error_set(error, CAROM_BAD_ARGUMENT, (struct place){table, name, CAROM_NO_ROW},
                         "%s is missing", name);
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

/* Adding 0 keeps a zero's sign from showing which kernel ran. */
static inline void read_body(enum precision precision, size_t velocities, const struct network *net,
                             size_t body, double *to)
{
    const real *v = real_address(precision, net->state, body),
               *d = net->moves ? real_address(precision, net->moves, body) : column_of_zeros;
    for (size_t axis = 0; axis < velocities; axis++) {
        to[axis] = real_at(precision, v, axis_offset(axis)) + 0.0;
        to[velocities + axis] = real_at(precision, d, axis_offset(axis)) + 0.0;
    }
}

void chosen_read(const struct state *state, const carom_chosen_bodies *chosen)
{
    const struct range all = {0, chosen->count};
    char *states = states_of(state, chosen);
    EACH_CHUNK (chunk, all, 1, state->precision) {
        uint32_t buffer[CHUNK_ROWS];
        const uint32_t *rows = read_rows(state, chosen, chunk, buffer);
        IN_SPACE(state, {
            for (size_t k = 0; k < chunk.count; k++)
                read_body(known, velocities, &state->network,
                          body_offset(state, state->plan.number[rows[k]]),
                          state_at(states, velocities, chunk.first + k));
        });
    }
}

static carom_status check_velocities(const struct state *state, const carom_chosen_bodies *chosen,
                                     struct error *error)
{
    const struct space *space = state->space;
    const double most = precision_max(state->precision);
    char *states = states_of(state, chosen);
    for (size_t row = 0; row < chosen->count; row++) {
        const double *v = state_at(states, space->velocities, row);
        for (size_t axis = 0; axis < space->velocities; axis++) {
            if (fabs(v[axis]) <= most)
                continue;
            const char *name = body_column_names[space->velocity[axis]];
            return error_set(error, CAROM_BAD_VALUE, (struct place){table, name, row},
                             "%s is %.8g; it must be finite in %s precision", name, v[axis],
                             precision_name(state->precision));
        }
    }
    return CAROM_OK;
}

static inline void write_velocity(enum precision precision, size_t velocities,
                                  const struct network *net, size_t body, const double *v)
{
    for (size_t axis = 0; axis < velocities; axis++) {
        const size_t at = body + axis_offset(axis);
        const double before = real_at(precision, net->state, at),
                     now = real_rounded(precision, v[axis]);
        /* A step's next warm start repeats the change since `initial`, and must leave this out. */
        if (net->moves)
            real_put(precision, net->initial, at,
                     real_at(precision, net->initial, at) + real_rounded(precision, now - before));
        real_put(precision, net->state, at, now);
    }
}

carom_status chosen_write(struct state *state, const carom_chosen_bodies *chosen,
                          struct error *error)
{
    const carom_status status = check_velocities(state, chosen, error);
    const struct range all = {0, status == CAROM_OK ? chosen->count : 0};
    char *states = states_of(state, chosen);
    EACH_CHUNK (chunk, all, 1, state->precision) {
        uint32_t buffer[CHUNK_ROWS];
        const uint32_t *rows = read_rows(state, chosen, chunk, buffer);
        IN_SPACE(state, {
            for (size_t k = 0; k < chunk.count; k++)
                if (state->plan.fixed[rows[k]] == ROW_FREE)
                    write_velocity(known, velocities, &state->network,
                                   body_offset(state, state->plan.number[rows[k]]),
                                   state_at(states, velocities, chunk.first + k));
        });
    }
    return status;
}
