#include "rows.h"

#include <math.h>
#include <string.h>

/* In 2D the limits take the places of the first 3D columns. */
static void *buffer_for(const struct body_table *table, struct body_buffers *buffers, size_t column)
{
    if (column >= BODY_LINEAR_DAMPING && table->space == &space_2d)
        column -= BODY_LINEAR_DAMPING - BODY_COLUMNS_2D;
    return INPUT_BUFFER(buffers, table->space, column);
}

static void blank_unused_rows(const struct body_table *table, struct chunk chunk,
                              struct body_buffers *buffers, struct body_rows *rows)
{
    uint32_t buffer[CHUNK_ROWS];
    const uint32_t *used = column_read_indices(table->used, chunk.first, chunk.count, buffer);
    EACH_COLUMN (column, table->given) {
        const real *from = rows->in[column];
        real *to = buffer_for(table, buffers, column);
        IN_PRECISION(chunk.precision, {
            for (size_t k = 0; k < chunk.count; k++) {
                const double value = real_at(known, from, k);
                real_put(known, to, k, used[k] ? value : 0);
            }
        });
        repeat_last_real(chunk, chunk.count, to);
        rows->in[column] = to;
    }
}

static const column_mask zero_is_special = MASS_COLUMNS | COLUMNS(BODY_MAX_SPEED, BODY_MAX_SPIN);

/* Gives kernels both forms of the inverse inertia, whichever the caller gave. */
static void complete_inertia(const struct body_table *table, struct chunk chunk,
                             struct body_buffers *buffers, struct body_rows *rows)
{
    if (!has_tensors(table)) {
        EACH_COLUMN (k, DIAGONAL_COLUMNS)
            rows->in[k] = rows->in[BODY_INV_INERTIA];
        return;
    }
    real *largest = buffer_for(table, buffers, BODY_INV_INERTIA);
    /* By way of doubles, floats would not be vectorised. */
#define FIND_LARGEST(type)                                                                         \
    for (size_t k = 0; k < chunk.padded; k++) {                                                    \
        const type x = ((const type *)xx)[k], y = ((const type *)yy)[k],                           \
                   z = ((const type *)zz)[k];                                                      \
        const type most = x > y ? x : y;                                                           \
        ((type *)largest)[k] = most > z ? most : z;                                                \
    }
    const real *xx = rows->in[BODY_INV_INERTIA_XX], *yy = rows->in[BODY_INV_INERTIA_YY],
               *zz = rows->in[BODY_INV_INERTIA_ZZ];
    if (chunk.precision == PRECISION_DOUBLE) {
        FIND_LARGEST(double)
    } else {
        FIND_LARGEST(float)
    }
    rows->in[BODY_INV_INERTIA] = largest;
}

static void read_body_columns(const struct body_table *table, column_mask columns,
                              struct chunk chunk, struct body_buffers *buffers,
                              struct body_rows *rows)
{
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        rows->in[k] = column_of_zeros;
    EACH_COLUMN (k, table->given & columns) {
        void *buffer = buffer_for(table, buffers, k);
        rows->in[k] = COLUMN(k) & zero_is_special ? column_read_masses(table->in[k], chunk, buffer)
                                                  : column_read(table->in[k], chunk, buffer);
    }
}

void read_bodies(const struct body_table *table, struct chunk chunk, struct body_buffers *buffers,
                 struct body_rows *rows)
{
    read_body_columns(table, table->given, chunk, buffers, rows);
    if (table->used->data)
        blank_unused_rows(table, chunk, buffers, rows);
    if (table->space == &space_3d)
        complete_inertia(table, chunk, buffers, rows);
}

void gather_bodies(const struct body_table *table, column_mask columns, const uint32_t *rows,
                   size_t count, void *records)
{
    const enum precision precision = table->precision;
    const size_t step = column_count(columns);
    size_t place = 0;
    EACH_COLUMN (column, columns) {
        const carom_column *from = table->in[column];
        void *to = real_address(precision, records, place++);
        column_gather(from, rows, count, precision, to, step);
        if ((COLUMN(column) & zero_is_special) && may_round_to_zero(from, precision))
            for (size_t k = 0; k < count; k++)
                keep_above_zero((float *)to + k * step, from, rows[k]);
    }
    for (size_t k = 0; table->used->data && k < count; k++)
        if (!is_used(table, rows[k]))
            for (place = 0; place < step; place++)
                real_put(precision, records, k * step + place, NAN);
}

void read_contacts(const struct contact_table *table, struct chunk chunk,
                   struct contact_buffers *buffers, struct contact_rows *rows)
{
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        rows->in[k] = column_of_zeros;
    EACH_COLUMN (k, table->given)
        rows->in[k] = column_read(table->in[k], chunk, INPUT_BUFFER(buffers, table->space, k));
}

const uint32_t *read_ends_with_world(const carom_column *column, int64_t world_index,
                                     struct chunk chunk, uint32_t world, uint32_t *buffer)
{
    const uint32_t *given = column_read_indices(column, chunk.first, chunk.count, buffer);
    for (size_t k = 0; k < chunk.count; k++)
        buffer[k] = given[k] + (given[k] == world);
    column_replace_index(column, chunk.first, chunk.count, world_index, world, buffer);
    return buffer;
}

void roles_of_rows(const struct body_table *table, struct chunk chunk, const struct body_rows *rows,
                   uint8_t *restrict roles)
{
    const real *inv_mass = rows->in[BODY_INV_MASS], *inv_inertia = rows->in[BODY_INV_INERTIA];
    IN_PRECISION(chunk.precision, {
        for (size_t k = 0; k < chunk.count; k++)
            roles[k] =
                (int)(real_at(known, inv_mass, k) == 0) & (int)(real_at(known, inv_inertia, k) == 0)
                    ? ROW_FIXED
                    : ROW_FREE;
    });
    if (!table->used->data)
        return;
    uint32_t buffer[CHUNK_ROWS];
    const uint32_t *used = column_read_indices(table->used, chunk.first, chunk.count, buffer);
    for (size_t k = 0; k < chunk.count; k++)
        roles[k] = used[k] ? roles[k] : ROW_UNUSED;
}

void read_roles(const struct body_table *table, struct chunk chunk, uint8_t *roles)
{
    struct body_buffers buffers;
    struct body_rows rows;
    read_body_columns(table, MASS_COLUMNS, chunk, &buffers, &rows);
    if (has_tensors(table))
        complete_inertia(table, chunk, &buffers, &rows);
    roles_of_rows(table, chunk, &rows, roles);
}

bool are_all_free(const uint8_t *roles, size_t count)
{
    return memcmp(roles, column_of_zeros, count) == 0;
}

void write_bodies(const struct body_table *table, bool moves, real *const *results,
                  struct chunk chunk, const uint8_t *roles)
{
    const struct space *space = table->space;
    for (size_t begin = 0; begin < chunk.count;) {
        const uint8_t *next = moves ? NULL : memchr(roles + begin, ROW_FIXED, chunk.count - begin);
        size_t end = next ? (size_t)(next - roles) : chunk.count;
        if (table->used->data && (next = memchr(roles + begin, ROW_UNUSED, end - begin)))
            end = (size_t)(next - roles);
        for (size_t axis = 0; axis < space->velocities; axis++) {
            const enum body_output k = (moves ? space->out_move : space->out_velocity)[axis];
            output_write(table->out[k], chunk.first + begin, end - begin, chunk.precision,
                         real_address(chunk.precision, results[k], begin));
            if (end < chunk.count && roles[end] == ROW_FIXED)
                output_copy_input(table->out[k], table->in[space->velocity[axis]],
                                  chunk.first + end);
        }
        begin = end + 1;
    }
}
