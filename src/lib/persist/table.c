#include "table.h"

#include "lib/machine/memory.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(CAROM_MAX_ROWS == (size_t)1 << ROW_BITS, "a handle holds any row");

static size_t array_bytes(const struct table *table, size_t array, size_t rows)
{
    const size_t bytes = (rows + SPARE_ROWS) * table->row_bytes[array];
    /* An odd number of lines, so that a row of many arrays does not fall in one cache set. */
    return bytes ? ((bytes / CACHE_LINE + 1) | 1) * CACHE_LINE : 0;
}

bool table_reserve(struct table *table, size_t rows)
{
    if (rows <= table->room)
        return true;
    const size_t wanted = 2 * rows + 32, room = wanted < CAROM_MAX_ROWS ? wanted : CAROM_MAX_ROWS;
    size_t bytes = 0;
    for (size_t k = 0; k < MOST_ARRAYS; k++)
        bytes += array_bytes(table, k, room);
    char *next = memory_allocate(bytes);
    if (!next)
        return false;
    memset(next, 0, bytes);
    void *old = table->arrays[0];
    for (size_t k = 0; k < MOST_ARRAYS; next += array_bytes(table, k++, room)) {
        if (old)
            memcpy(next, table->arrays[k], (size_t)table->rows * table->row_bytes[k]);
        table->arrays[k] = next;
    }
    free(old);
    table->room = (uint32_t)room;
    return true;
}

void table_release(struct table *table)
{
    free(table->arrays[0]);
    *table = (struct table){.rows = 0};
}

static void next_generation(uint32_t *tenancy)
{
    tenancy[TENANCY_GENERATION] = (tenancy[TENANCY_GENERATION] + 1) % (1u << GENERATION_BITS);
}

carom_handle table_add(struct table *table)
{
    const uint32_t row = table_next_row(table);
    table->rows += row == table->rows;
    table->first_free = tenancy_of(table, row)[TENANCY_NEXT_FREE];
    next_generation(tenancy_of(table, row));
    return handle_of(table, row);
}

void table_remove(struct table *table, uint32_t row)
{
    next_generation(tenancy_of(table, row));
    tenancy_of(table, row)[TENANCY_NEXT_FREE] = table->first_free;
    table->first_free = row;
}
