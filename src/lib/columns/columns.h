/* The caller's columns, a chunk of rows at a time: any stride, alignment and element type. */
#ifndef CAROM_LIB_COLUMNS_COLUMNS_H
#define CAROM_LIB_COLUMNS_COLUMNS_H

#include "kernels/columns.h"
#include "reals.h"

#include <stdbool.h>

/* In single precision; in double they are half as long. A chunk may be long only if no column needs
 * a buffer for it. */
enum { CHUNK_ROWS = 256, LONG_CHUNK_ROWS = 4096 };

/* Kernels take `padded` rows. Those past `count` repeat the last, so they pass the same tests and
 * write the same values to the same places. */
struct chunk {
    size_t first, count, padded;
    enum precision precision; /* in which kernels take it */
};

/* The chunk that starts at `first`. Its count is 0 once `first` reaches `end`. */
struct chunk chunk_at(size_t first, size_t end, size_t lanes, size_t most,
                      enum precision precision);

#define EACH_CHUNK_UP_TO(chunk, range, lanes, most, precision)                                     \
    for (struct chunk chunk = chunk_at((range).begin, (range).end, lanes, most, precision);        \
         (chunk).count > 0;                                                                        \
         (chunk) = chunk_at((chunk).first + (chunk).count, (range).end, lanes, most, precision))
#define EACH_CHUNK(chunk, range, lanes, precision)                                                 \
    EACH_CHUNK_UP_TO(chunk, range, lanes, CHUNK_ROWS, precision)

union chunk_reals {
    float singles[CHUNK_ROWS];
    double doubles[CHUNK_ROWS / 2];
};

typedef union chunk_reals chunk_buffer[1];

static inline size_t column_count(column_mask columns)
{
    return (size_t)__builtin_popcountll(columns);
}

/* 0 for a value that is not a carom_type. */
size_t type_bytes(carom_type type);

static inline bool type_is_real(carom_type type)
{
    return type == CAROM_FLOAT || type == CAROM_DOUBLE;
}

/* Whether a kernel can use all the columns in these masks where they lie. */
bool are_plain_arrays(const carom_column *const *in, column_mask inputs,
                      const carom_output *const *out, column_mask outputs,
                      enum precision precision);

static inline bool is_real_array(const void *data, ptrdiff_t stride, carom_type type,
                                 enum precision precision)
{
    const size_t bytes = precision_bytes(precision);
    return type == precision_type(precision) && (size_t)stride == bytes &&
           ((uintptr_t)data & (bytes - 1)) == 0;
}

extern const double column_of_zeros[LONG_CHUNK_ROWS / 2];

/* Fills a chunk's padding from the last of `count` reals. */
void repeat_last_real(struct chunk chunk, size_t count, void *reals);

const void *column_copy(const carom_column *column, struct chunk chunk, void *buffer);

/* Returns the caller's own memory where a kernel can read that, or else the filled buffer. The
 * common cases are inline, for a small solve spends most of its time on its thirty columns. */
static inline const void *column_read(const carom_column *column, struct chunk chunk, void *buffer)
{
    if (!column->data)
        return column_of_zeros;
    if (chunk.count == chunk.padded &&
        is_real_array(column->data, column->stride, column->type, chunk.precision))
        return real_address(chunk.precision, column->data, chunk.first);
    return column_copy(column, chunk, buffer);
}

/* One value of any type. */
double column_value(const carom_column *column, size_t row);

static inline bool may_round_to_zero(const carom_column *column, enum precision precision)
{
    return column->data && column->type == CAROM_DOUBLE && precision == PRECISION_SINGLE;
}

static inline void keep_above_zero(float *rounded, const carom_column *column, size_t row)
{
    if (*rounded == 0 && column_value(column, row) != 0)
        *rounded = FLT_MIN;
}

const void *column_copy_masses(const carom_column *column, struct chunk chunk, void *buffer);

/* As column_read, but a double too small for a float stays above 0, where it would mean "fixed". */
static inline const void *column_read_masses(const carom_column *column, struct chunk chunk,
                                             void *buffer)
{
    return may_round_to_zero(column, chunk.precision) ? column_copy_masses(column, chunk, buffer)
                                                      : column_read(column, chunk, buffer);
}

/* Any rows of a column that is present. Each goes `step` reals after the one before. */
void column_gather(const carom_column *column, const uint32_t *rows, size_t count,
                   enum precision precision, void *to, size_t step);

/* An index that does not fit reads as UINT32_MAX. */
const uint32_t *column_read_indices(const carom_column *column, size_t first, size_t count,
                                    uint32_t *buffer);

/* Integers of any type, modulo 2^64. */
void column_read_integers(const carom_column *column, size_t first, size_t count, uint64_t *to);

/* Changes those of the indices whose rows hold the bits of `index`, if the column's type can. */
void column_replace_index(const carom_column *column, size_t first, size_t count, int64_t index,
                          uint32_t replacement, uint32_t *indices);

/* Where a kernel should put a chunk's results: the caller's own memory, or the buffer. */
static inline void *output_target(const carom_output *output, struct chunk chunk, void *buffer)
{
    bool direct = output->data && chunk.count == chunk.padded &&
                  is_real_array(output->data, output->stride, output->type, chunk.precision);
    return direct ? real_address(chunk.precision, output->data, chunk.first) : buffer;
}

void output_write(const carom_output *output, size_t first, size_t count, enum precision precision,
                  const void *values);
/* Gives a row its input's value. If the two are the same memory, nothing is written. */
void output_copy_input(const carom_output *output, const carom_column *input, size_t row);

#endif
