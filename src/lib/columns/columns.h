/* The caller's columns, a chunk of rows at a time: any stride, alignment and element type. */
#ifndef CAROM_LIB_COLUMNS_COLUMNS_H
#define CAROM_LIB_COLUMNS_COLUMNS_H

#include "kernels/real.h"

#include <carom.h>

#include <stdbool.h>

/* A chunk may be long only if no column needs a buffer for it. */
enum { CHUNK_ROWS = 256, LONG_CHUNK_ROWS = 4096 };

/* Kernels take `padded` rows. Those past `count` repeat the last, so they pass the same tests and
 * write the same values to the same places. */
struct chunk {
    size_t first, count, padded;
};

/* The chunk that starts at `first`. Its count is 0 once `first` reaches `end`. */
struct chunk chunk_at(size_t first, size_t end, size_t lanes, size_t most);

#define EACH_CHUNK(chunk, range, lanes)                                                            \
    for (struct chunk chunk = chunk_at((range).begin, (range).end, lanes, CHUNK_ROWS);             \
         (chunk).count > 0;                                                                        \
         (chunk) = chunk_at((chunk).first + (chunk).count, (range).end, lanes, CHUNK_ROWS))

typedef real chunk_buffer[CHUNK_ROWS];

/* 0 for a value that is not a carom_type. */
size_t type_bytes(carom_type type);

static inline bool type_is_real(carom_type type)
{
    return type == CAROM_FLOAT || type == CAROM_DOUBLE;
}

/* Whether a kernel can use all these columns where they lie. */
bool are_plain_arrays(const carom_column *const *in, size_t inputs, const carom_output *const *out,
                      size_t outputs);

static inline bool is_real_array(const void *data, ptrdiff_t stride, carom_type type)
{
    return type == CAROM_TYPE_OF((real)0) && stride == sizeof(real) &&
           (uintptr_t)data % sizeof(real) == 0;
}

extern const real column_of_zeros[LONG_CHUNK_ROWS];

const real *column_copy(const carom_column *column, struct chunk chunk, real *buffer);

/* Returns the caller's own memory where a kernel can read that, or else the filled buffer. The
 * common cases are inline, for a small solve spends most of its time on its thirty columns. */
static inline const real *column_read(const carom_column *column, struct chunk chunk, real *buffer)
{
    if (!column->data)
        return column_of_zeros;
    if (chunk.count == chunk.padded && is_real_array(column->data, column->stride, column->type))
        return (const real *)column->data + chunk.first;
    return column_copy(column, chunk, buffer);
}

const real *column_copy_masses(const carom_column *column, struct chunk chunk, real *buffer);

/* The same, but a double too small for a float stays above 0, where it would mean "fixed". */
static inline const real *column_read_masses(const carom_column *column, struct chunk chunk,
                                             real *buffer)
{
    return column->data && column->type == CAROM_DOUBLE ? column_copy_masses(column, chunk, buffer)
                                                        : column_read(column, chunk, buffer);
}

/* An index that does not fit reads as UINT32_MAX. */
const uint32_t *column_read_indices(const carom_column *column, size_t first, size_t count,
                                    uint32_t *buffer);

/* Changes those of the indices whose rows hold the bits of `index`, if the column's type can. */
void column_replace_index(const carom_column *column, size_t first, size_t count, int64_t index,
                          uint32_t replacement, uint32_t *indices);

/* One value of any type. */
double column_value(const carom_column *column, size_t row);

/* Where a kernel should put a chunk's results: the caller's own memory, or the buffer. */
static inline real *output_target(const carom_output *output, struct chunk chunk, real *buffer)
{
    bool direct = output->data && chunk.count == chunk.padded &&
                  is_real_array(output->data, output->stride, output->type);
    return direct ? (real *)output->data + chunk.first : buffer;
}

void output_write(const carom_output *output, size_t first, size_t count, const real *values);
/* Gives a row its input's value. If the two are the same memory, nothing is written. */
void output_copy_input(const carom_output *output, const carom_column *input, size_t row);

#endif
