/* Rows that come and go by handle, in arrays that only grow. Row 0 is never handed out. */
#ifndef CAROM_LIB_PERSIST_TABLE_H
#define CAROM_LIB_PERSIST_TABLE_H

#include <carom.h>

#include <stdbool.h>

enum { MOST_ARRAYS = 64, SPARE_ROWS = 128 };

/* A row of the first array begins with these words, so that checking a handle fetches the rest of
 * it. The generation is odd while the row is in use, and the next word is then the owner's. */
enum { TENANCY_GENERATION, TENANCY_NEXT_FREE, TENANCY_WORDS };

struct table {
    void *arrays[MOST_ARRAYS];       /* each has SPARE_ROWS past the room, and begins as zeros */
    uint32_t row_bytes[MOST_ARRAYS]; /* 0 for an array that it lacks */
    uint32_t rows;                   /* that have been in use, and row 0 */
    uint32_t room, first_free;
    uint32_t mark; /* in each handle: tells this table from other tables and solvers */
};

/* False if out of memory, with nothing changed. */
bool table_reserve(struct table *table, size_t rows);
void table_release(struct table *table);

/* The row that table_add will give. */
static inline uint32_t table_next_row(const struct table *table)
{
    return table->first_free ? table->first_free : table->rows;
}

/* It needs room for that row. */
carom_handle table_add(struct table *table);
void table_remove(struct table *table, uint32_t row);

enum { ROW_BITS = 27, GENERATION_BITS = 20, MARK_SHIFT = ROW_BITS + GENERATION_BITS };

static inline uint32_t *tenancy_of(const struct table *table, size_t row)
{
    return (void *)((char *)table->arrays[0] + row * table->row_bytes[0]);
}

static inline carom_handle handle_of(const struct table *table, size_t row)
{
    return (carom_handle)table->mark << MARK_SHIFT |
           (carom_handle)tenancy_of(table, row)[TENANCY_GENERATION] << ROW_BITS | row;
}

static inline bool table_has(const struct table *table, carom_handle handle)
{
    const size_t row = CAROM_ROW_OF(handle);
    return row < table->rows && handle == handle_of(table, row) && (handle >> ROW_BITS & 1);
}

#endif
