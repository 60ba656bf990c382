/* A chunk of a table's rows, as kernels take them. */
#ifndef CAROM_LIB_COLUMNS_ROWS_H
#define CAROM_LIB_COLUMNS_ROWS_H

#include "tables.h"

/* A 3D table has twice the columns, so its chunks are half as long and take no more of the stack.
 */
static inline size_t chunk_rows_in(const struct space *space)
{
    return CHUNK_ROWS >> (space->quads - 1);
}

#define EACH_TABLE_CHUNK(chunk, range, lanes, table)                                               \
    EACH_CHUNK_UP_TO(chunk, range, lanes, chunk_rows_in((table)->space), (table)->precision)

/* Room for the columns of a chunk that a kernel cannot use in place. Outputs come from the end. */
struct body_buffers {
    union chunk_reals room[(BODY_COLUMNS + BODY_OUTPUTS + 1) / 2];
};

struct contact_buffers {
    union chunk_reals room[(CONTACT_COLUMNS + CONTACT_OUTPUTS + 1) / 2];
};

_Static_assert(sizeof(struct body_buffers) >=
                       (BODY_COLUMNS_2D + BODY_COLUMNS - BODY_LINEAR_DAMPING + BODY_OUTPUTS_2D) *
                           sizeof(chunk_buffer) &&
                   sizeof(struct contact_buffers) >=
                       (CONTACT_COLUMNS_2D + CONTACT_OUTPUTS_2D) * sizeof(chunk_buffer),
               "a 2D table's longer chunks fit too");

#define BUFFER_BYTES(space) (chunk_rows_in(space) * sizeof(float))
#define INPUT_BUFFER(buffers, space, column)                                                       \
    ((void *)((char *)(buffers) + (column)*BUFFER_BYTES(space)))
#define OUTPUT_BUFFER(buffers, space, output)                                                      \
    ((void *)((char *)((buffers) + 1) - ((output) + 1) * BUFFER_BYTES(space)))

static inline bool is_used(const struct body_table *table, size_t row)
{
    return !table->used->data || column_value(table->used, row) != 0;
}

/* Those that say whether a body is fixed. */
#define MASS_COLUMNS (COLUMNS(BODY_INV_MASS, BODY_INV_INERTIA) | DIAGONAL_COLUMNS)

/* An unused row reads as a fixed body at rest. */
void read_bodies(const struct body_table *table, struct chunk chunk, struct body_buffers *buffers,
                 struct body_rows *rows);
/* For each of any rows, a record of these given columns. An unused row's is all NaN. */
void gather_bodies(const struct body_table *table, column_mask columns, const uint32_t *rows,
                   size_t count, void *records);
void read_contacts(const struct contact_table *table, struct chunk chunk,
                   struct contact_buffers *buffers, struct contact_rows *rows);

/* One value, in the table's precision. */
static inline double contact_value(const struct contact_table *contacts, size_t column, size_t row)
{
    return real_rounded(contacts->precision, column_value(contacts->in[column], row));
}

const uint32_t *read_ends_with_world(const carom_column *column, int64_t world_index,
                                     struct chunk chunk, uint32_t world, uint32_t *buffer);

/* Bodies a or b of a run of contacts. The world reads as `world`, which is no body's row, and an
 * index that is out of range reads as another that is. */
static inline const uint32_t *read_ends(const carom_column *column, int64_t world_index,
                                        struct chunk chunk, uint32_t world, uint32_t *buffer)
{
    return world_index == CAROM_NO_WORLD
               ? column_read_indices(column, chunk.first, chunk.count, buffer)
               : read_ends_with_world(column, world_index, chunk, world, buffer);
}

enum body_role { ROW_FREE, ROW_FIXED, ROW_UNUSED };

/* Sets roles[k] for each row of the chunk, from its inverse masses and its flag. */
void roles_of_rows(const struct body_table *table, struct chunk chunk, const struct body_rows *rows,
                   uint8_t *roles);
/* The same, for rows that have not been read. */
void read_roles(const struct body_table *table, struct chunk chunk, uint8_t *roles);

/* Whether every one is ROW_FREE. */
bool are_all_free(const uint8_t *roles, size_t count);

/* Writes a body's velocities, or else its movements. `results` has an entry for each output. A
 * fixed body gets its velocities back, with all their digits, and an unused row gets nothing. */
void write_bodies(const struct body_table *table, bool moves, real *const *results,
                  struct chunk chunk, const uint8_t *roles);

#endif
