#include "bodies.h"

#include "columns.h"
#include "lib/columns/inertia.h"
#include "lib/state/diagnose.h"

#include <math.h>
#include <string.h>

/* The linear entries of a pair of vectors, then the angular ones. */
static inline double axis_of(const double *linear, const double *angular, size_t dimensions,
                             size_t axis)
{
    return axis < dimensions ? linear[axis] : angular[axis - dimensions];
}

static inline bool has_tensor(const carom_body *body, size_t dimensions)
{
    const double *t = body->inv_inertia;
    return dimensions == 3 && (t[0] != t[1] || t[0] != t[2] || t[3] != 0 || t[4] != 0 || t[5] != 0);
}

static inline bool is_usual_mass(double inverse)
{
    return inverse == 0 || (inverse >= 0x1p-99 && inverse <= 0x1p99);
}

static bool tensor_looks_good(const double *t)
{
    const double minor = t[0] * t[1] - t[3] * t[3],
                 determinant = minor * t[2] + t[4] * (t[3] * t[5] - t[1] * t[4]) +
                               t[5] * (t[3] * t[4] - t[0] * t[5]);
    return is_usual_mass(t[1]) && is_usual_mass(t[2]) && t[0] > 0 && minor > 0 && determinant > 0;
}

bool body_looks_good(const struct persistent *self, const carom_body *body)
{
    const size_t dimensions = self->space->dimensions;
    double sum = body->linear_damping + body->angular_damping;
    const bool good = is_usual_mass(body->inv_mass) && is_usual_mass(body->inv_inertia[0]) &&
                      body->linear_damping >= 0 && body->angular_damping >= 0 &&
                      body->max_speed >= 0 && body->max_spin >= 0 &&
                      body->locks < 2 * CAROM_LOCK_TURN_Z;
    for (size_t k = 0; k < 3; k++)
        sum += (fabs(body->v[k]) + fabs(body->omega[k])) +
               (fabs(body->acceleration[k]) + fabs(body->angular_acceleration[k]));
    return good && sum <= FLT_MAX &&
           (!has_tensor(body, dimensions) || tensor_looks_good(body->inv_inertia));
}

/* Each column's value, with the accelerations in place of the kicks. */
static inline void list_values(const struct space *space, size_t dimensions, const carom_body *body,
                               double *values)
{
    for (size_t k = 0; k < 3 * (dimensions - 1); k++) {
        values[space->velocity[k]] = axis_of(body->v, body->omega, dimensions, k);
        values[space->kick[k]] =
            axis_of(body->acceleration, body->angular_acceleration, dimensions, k);
    }
    values[BODY_INV_MASS] = body->inv_mass;
    values[BODY_INV_INERTIA] = body->inv_inertia[0];
    for (size_t k = 0; dimensions == 3 && k < TENSOR_ENTRIES; k++)
        values[BODY_INV_INERTIA_XX + k] = body->inv_inertia[k];
    values[BODY_LINEAR_DAMPING] = body->linear_damping;
    values[BODY_ANGULAR_DAMPING] = body->angular_damping;
    values[BODY_MAX_SPEED] = body->max_speed;
    values[BODY_MAX_SPIN] = body->max_spin;
    values[BODY_LOCKS] = body->locks;
}

static column_mask columns_for(const struct space *space, unsigned uses)
{
    return (space->body_columns | LIMIT_COLUMNS) &
           ~(uses & USES_TENSORS ? COLUMN(BODY_INV_INERTIA) : TENSOR_COLUMNS) &
           ~(uses & USES_DAMPING ? 0 : COLUMN(BODY_LINEAR_DAMPING) | COLUMN(BODY_ANGULAR_DAMPING)) &
           ~(uses & USES_CAPS ? 0 : COLUMN(BODY_MAX_SPEED) | COLUMN(BODY_MAX_SPIN)) &
           ~(uses & USES_LOCKS ? 0 : COLUMN(BODY_LOCKS));
}

static inline unsigned uses_of(const carom_body *body, size_t dimensions)
{
    return (has_tensor(body, dimensions) ? USES_TENSORS : 0) |
           (body->linear_damping != 0 || body->angular_damping != 0 ? USES_DAMPING : 0) |
           (body->max_speed != 0 || body->max_spin != 0 ? USES_CAPS : 0) |
           (body->locks ? USES_LOCKS : 0);
}

carom_status body_check(const struct persistent *self, const carom_body *body, size_t row,
                        struct error *error)
{
    const struct space *space = self->space;
    double values[BODY_COLUMNS];
    list_values(space, space->dimensions, body, values);
    for (size_t k = 0; k < space->velocities; k++) {
        static const char *const names[] = {"acceleration_x",         "acceleration_y",
                                            "acceleration_z",         "angular_acceleration_x",
                                            "angular_acceleration_y", "angular_acceleration_z"};
        const char *name = space->dimensions == 2 && k == 2 ? "angular_acceleration" : names[k];
        if (!isfinite(real_rounded(self->precision, values[space->kick[k]])))
            return error_set(error, CAROM_BAD_VALUE, (struct place){"bodies", name, row},
                             "%s is %g; it must be finite in %s precision", name,
                             values[space->kick[k]], precision_name(self->precision));
    }
    carom_bodies bodies = {.size = sizeof bodies, .count = row + 1};
    EACH_COLUMN (k, columns_for(space, uses_of(body, space->dimensions)))
        *body_input(&bodies, k) = (carom_column)CAROM_SHARED(&values[k]);
    struct body_table table;
    struct contact_table none;
    const carom_status status = network_tables_open(
        &table, &none, &bodies, &(carom_contacts){.size = sizeof(carom_contacts)}, self->precision,
        error);
    return status == CAROM_OK ? diagnose_body(&table, row, error) : status;
}

bool body_is_fixed(const struct persistent *self, const carom_body *body)
{
    const double *t = body->inv_inertia;
    return body->inv_mass == 0 && t[0] == 0 &&
           (self->space->dimensions == 2 || (t[1] <= 0 && t[2] <= 0));
}

static inline void write_reals(struct persistent *self, enum precision precision, size_t dimensions,
                               size_t row, const carom_body *body)
{
    const struct space *space = self->space;
    void *const *arrays = self->bodies.arrays;
    double values[BODY_COLUMNS];
    list_values(space, dimensions, body, values);
    EACH_COLUMN (k, (space->body_columns | LIMIT_COLUMNS) & ~KICK_COLUMNS)
        real_put(precision, arrays[BODY_ARRAY_COLUMNS + k], row, values[k]);
    for (size_t k = 0; k < 3 * (dimensions - 1); k++) {
        real *acceleration = arrays[BODY_ARRAY_ACCELERATIONS + k];
        real_put(precision, acceleration, row, values[space->kick[k]]);
        real_put(precision, arrays[BODY_ARRAY_COLUMNS + space->kick[k]], row,
                 real_at(precision, acceleration, row) * self->kicked_for);
    }
    note_use(self, uses_of(body, dimensions));
}

void body_write(struct persistent *self, size_t row, const carom_body *body, bool is_new)
{
    const struct space *space = self->space;
    IN_DIMENSIONS(self, write_reals(self, known, dimensions, row, body));
    const bool is_fixed = body_is_fixed(self, body);
    if (is_new || is_fixed != BODY_ARRAY(self, uint8_t, FIXED)[row]) {
        BODY_ARRAY(self, uint8_t, FIXED)[row] = is_fixed;
        BODY_ARRAY(self, uint32_t, COLOURS)[row] = is_fixed ? UINT32_MAX : 0;
    }
    for (size_t k = 0; is_new && k < space->velocities; k++) {
        real_put(self->precision, self->bodies.arrays[BODY_ARRAY_MOVES + k], row, 0);
        real_put(self->precision, self->bodies.arrays[BODY_ARRAY_EARLIER + k], row,
                 axis_of(body->v, body->omega, space->dimensions, k));
    }
}

static inline carom_body_state_3d state_of(const struct persistent *self, enum precision precision,
                                           size_t dimensions, size_t row)
{
    void *const *arrays = self->bodies.arrays;
    carom_body_state_3d state = {.v = {0}};
    for (size_t k = 0; k < 3 * (dimensions - 1); k++) {
        *(k < dimensions ? &state.v[k] : &state.omega[k - dimensions]) =
            real_at(precision, arrays[BODY_ARRAY_COLUMNS + self->space->velocity[k]], row);
        *(k < dimensions ? &state.move[k] : &state.turn[k - dimensions]) =
            real_at(precision, arrays[BODY_ARRAY_MOVES + k], row);
    }
    return state;
}

void body_read(const struct persistent *self, size_t row, carom_body_state_3d *state)
{
    IN_DIMENSIONS(self, *state = state_of(self, known, dimensions, row));
}

static void set_kicks(struct persistent *self, double dt)
{
    for (size_t k = 0; k < self->space->velocities; k++) {
        const real *acceleration = self->bodies.arrays[BODY_ARRAY_ACCELERATIONS + k];
        real *kick = self->bodies.arrays[BODY_ARRAY_COLUMNS + self->space->kick[k]];
        IN_PRECISION(self->precision, {
            for (size_t row = 0; row < self->bodies.rows; row++)
                real_put(known, kick, row, real_at(known, acceleration, row) * dt);
        });
    }
    self->kicked_for = dt;
}

carom_bodies bodies_for_step(struct persistent *self, size_t count, double dt)
{
    const struct space *space = self->space;
    void *const *arrays = self->bodies.arrays;
    const ptrdiff_t stride = (ptrdiff_t)precision_bytes(self->precision);
    const carom_type type = precision_type(self->precision);
    if (dt != self->kicked_for)
        set_kicks(self, dt);
    carom_bodies bodies = {.size = sizeof bodies, .count = count};
    EACH_COLUMN (k, columns_for(space, self->uses))
        *body_input(&bodies, k) = (carom_column){arrays[BODY_ARRAY_COLUMNS + k], stride, type};
    for (size_t k = 0; k < space->velocities; k++) {
        *body_output(&bodies, space->out_velocity[k]) =
            (carom_output){arrays[BODY_ARRAY_EARLIER + k], stride, type};
        *body_output(&bodies, space->out_move[k]) =
            (carom_output){arrays[BODY_ARRAY_MOVES + k], stride, type};
    }
    return bodies;
}

void bodies_take_results(struct persistent *self)
{
    void **arrays = self->bodies.arrays;
    for (size_t k = 0; k < self->space->velocities; k++) {
        void *results = arrays[BODY_ARRAY_EARLIER + k];
        arrays[BODY_ARRAY_EARLIER + k] = arrays[BODY_ARRAY_COLUMNS + self->space->velocity[k]];
        arrays[BODY_ARRAY_COLUMNS + self->space->velocity[k]] = results;
    }
}
