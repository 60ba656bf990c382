#include "rows.h"

#include <string.h>

static void blank_unused_rows(const struct body_table *table, struct chunk chunk,
                              struct body_buffers *buffers, struct body_rows *rows)
{
    uint32_t buffer[CHUNK_ROWS];
    const uint32_t *used = column_read_indices(table->used, chunk.first, chunk.count, buffer);
    for (size_t column = 0; column < BODY_COLUMNS; column++) {
        if (!table->in[column]->data)
            continue;
        const real *from = rows->in[column];
        real *to = buffers->in[column];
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

void read_bodies(const struct body_table *table, struct chunk chunk, struct body_buffers *buffers,
                 struct body_rows *rows)
{
    for (size_t k = 0; k < BODY_COLUMNS; k++)
        rows->in[k] = k == BODY_INV_MASS || k == BODY_INV_INERTIA
                          ? column_read_masses(table->in[k], chunk, buffers->in[k])
                          : column_read(table->in[k], chunk, buffers->in[k]);
    if (table->used->data)
        blank_unused_rows(table, chunk, buffers, rows);
}

void read_contacts(const struct contact_table *table, struct chunk chunk,
                   struct contact_buffers *buffers, struct contact_rows *rows)
{
    for (size_t k = 0; k < RIGID_CONTACT_COLUMNS; k++)
        rows->in[k] = column_read(table->in[k], chunk, buffers->in[k]);
    rows->in[CONTACT_SURFACE_SPEED] = column_of_zeros;
    for (size_t k = RIGID_CONTACT_COLUMNS; table->has_step_columns && k < CONTACT_COLUMNS; k++)
        rows->in[k] = column_read(table->in[k], chunk, buffers->in[k]);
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

void read_kinds(const struct body_table *table, struct chunk chunk, const real *inv_mass,
                const real *inv_inertia, uint8_t *restrict kinds)
{
    IN_PRECISION(chunk.precision, {
        for (size_t k = 0; k < chunk.count; k++)
            kinds[k] =
                (int)(real_at(known, inv_mass, k) == 0) & (int)(real_at(known, inv_inertia, k) == 0)
                    ? ROW_FIXED
                    : ROW_FREE;
    });
    if (!table->used->data)
        return;
    uint32_t buffer[CHUNK_ROWS];
    const uint32_t *used = column_read_indices(table->used, chunk.first, chunk.count, buffer);
    for (size_t k = 0; k < chunk.count; k++)
        kinds[k] = used[k] ? kinds[k] : ROW_UNUSED;
}

bool are_all_free(const uint8_t *kinds, size_t count)
{
    return memcmp(kinds, column_of_zeros, count) == 0;
}

void write_bodies(const struct body_table *table, size_t first_output, real *const *results,
                  struct chunk chunk, const uint8_t *kinds)
{
    const carom_output *const *out = table->out + first_output;
    for (size_t begin = 0; begin < chunk.count;) {
        const uint8_t *next =
            first_output == OUT_VX ? memchr(kinds + begin, ROW_FIXED, chunk.count - begin) : NULL;
        size_t end = next ? (size_t)(next - kinds) : chunk.count;
        if (table->used->data && (next = memchr(kinds + begin, ROW_UNUSED, end - begin)))
            end = (size_t)(next - kinds);
        for (size_t k = 0; k < RIGID_BODY_OUTPUTS; k++) {
            output_write(out[k], chunk.first + begin, end - begin, chunk.precision,
                         real_address(chunk.precision, results[k], begin));
            if (end < chunk.count && kinds[end] == ROW_FIXED)
                output_copy_input(out[k], table->in[k], chunk.first + end);
        }
        begin = end + 1;
    }
}
