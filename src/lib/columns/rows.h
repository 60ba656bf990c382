/* A chunk of a table's rows, as kernels take them. */
#ifndef CAROM_LIB_COLUMNS_ROWS_H
#define CAROM_LIB_COLUMNS_ROWS_H

#include "tables.h"

/* A kernel's view of a chunk, with room for the columns that it cannot use in place. */
struct body_buffers {
    chunk_buffer in[BODY_COLUMNS], out[BODY_OUTPUTS];
};

struct contact_buffers {
    chunk_buffer in[CONTACT_COLUMNS], out[CONTACT_OUTPUTS];
};

/* An unused row reads as a fixed body at rest. */
void read_bodies(const struct body_table *table, struct chunk chunk, struct body_buffers *buffers,
                 struct body_rows *rows);
void read_contacts(const struct contact_table *table, struct chunk chunk,
                   struct contact_buffers *buffers, struct contact_rows *rows);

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

enum row_kind { ROW_FREE, ROW_FIXED, ROW_UNUSED };

/* Sets kinds[k] for each row of the chunk, from its inverse masses and its flag. */
void read_kinds(const struct body_table *table, struct chunk chunk, const real *inv_mass,
                const real *inv_inertia, uint8_t *kinds);

/* Whether every one is ROW_FREE. */
bool are_all_free(const uint8_t *kinds, size_t count);

/* Writes three results, from output `first_output`. A fixed body gets its velocities back, with all
 * their digits, and an unused row gets nothing. */
void write_bodies(const struct body_table *table, size_t first_output, real *const *results,
                  struct chunk chunk, const uint8_t *kinds);

#endif
