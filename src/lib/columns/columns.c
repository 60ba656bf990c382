#include "columns.h"

#include "kernels/columns.h"
#include "splice.h"

#include <string.h>

struct chunk chunk_at(size_t first, size_t end, size_t lanes, size_t most, enum precision precision)
{
    most = precision == PRECISION_DOUBLE ? most / 2 : most;
    size_t count = end - first < most ? end - first : most;
    /* A ragged chunk must be copied, so it is kept short. */
    if (count > CHUNK_ROWS / 4)
        count &= ~(lanes - 1);
    return (struct chunk){first, count, (count + lanes - 1) & ~(lanes - 1), precision};
}

size_t type_bytes(carom_type type)
{
    switch (type) {
    case CAROM_INT8:
    case CAROM_UINT8:
        return 1;
    case CAROM_INT16:
    case CAROM_UINT16:
        return 2;
    case CAROM_FLOAT:
    case CAROM_INT32:
    case CAROM_UINT32:
        return 4;
    case CAROM_DOUBLE:
    case CAROM_INT64:
    case CAROM_UINT64:
        return 8;
    }
    return 0;
}

static const char *input_row(const carom_column *column, size_t row)
{
    return (const char *)column->data + (ptrdiff_t)row * column->stride;
}

static char *output_row(const carom_output *output, size_t row)
{
    return (char *)output->data + (ptrdiff_t)row * output->stride;
}

bool are_plain_arrays(const carom_column *const *in, column_mask inputs,
                      const carom_output *const *out, column_mask outputs, enum precision precision)
{
    bool plain = true;
    EACH_COLUMN (k, inputs)
        plain &= is_real_array(in[k]->data, in[k]->stride, in[k]->type, precision);
    EACH_COLUMN (k, outputs)
        plain &=
            out[k]->data && is_real_array(out[k]->data, out[k]->stride, out[k]->type, precision);
    return plain;
}

/* Runs `statement` with each row in `value`. memcpy allows any alignment. */
#define EACH_VALUE(type, statement)                                                                \
    for (size_t k = 0; k < count; k++) {                                                           \
        type value;                                                                                \
        memcpy(&value, from + (ptrdiff_t)k * stride, sizeof value);                                \
        statement;                                                                                 \
    }

const double column_of_zeros[LONG_CHUNK_ROWS / 2] = {0};

void repeat_last_real(struct chunk chunk, size_t count, void *reals)
{
    IN_PRECISION(chunk.precision, {
        const double last = real_at(known, reals, count - 1);
        for (size_t k = count; k < chunk.padded; k++)
            real_put(known, reals, k, last);
    });
}

void column_gather(const carom_column *column, const uint32_t *rows, size_t count,
                   enum precision precision, void *to, size_t step)
{
    const carom_column own = *column; /* a store may alias the caller's */
#define GATHER(type)                                                                               \
    for (size_t k = 0; k < count; k++) {                                                           \
        type value;                                                                                \
        memcpy(&value, input_row(&own, rows[k]), sizeof value);                                    \
        real_put(known, to, (k * step), value);                                                    \
    }
    if (own.type == CAROM_FLOAT)
        IN_PRECISION(precision, GATHER(float));
    else if (own.type == CAROM_DOUBLE)
        IN_PRECISION(precision, GATHER(double));
    else
        for (size_t k = 0; k < count; k++)
            real_put(precision, to, k * step, column_value(column, rows[k]));
}

/* Rows of a splice that are also neighbours in the caller's table, or else one row. */
struct stretch {
    bool is_own;
    size_t first, count;
};

static struct stretch stretch_at(const struct splice *splice, size_t row, size_t most)
{
    const size_t source = splice->source[row], block = row / SPLICE_BLOCK,
                 blocks = (row + most - 1) / SPLICE_BLOCK + 1 - block;
    if (source >= splice->own_rows)
        return (struct stretch){false, source - splice->own_rows, 1};
    const bool is_whole = !splice->has_seam[block] && !memchr(splice->has_seam + block, 1, blocks);
    return (struct stretch){true, source, is_whole ? most : 1};
}

#define PART_WITH(stretch, spliced) ((stretch).is_own ? &(spliced)->own : &(spliced)->arrivals)

/* Runs `statement` for each stretch of `count` rows from `first`, after the `done` before it. */
#define EACH_STRETCH(spliced, ...)                                                                 \
    for (size_t done = 0; done < count;) {                                                         \
        const struct stretch stretch = stretch_at((spliced)->splice, first + done, count - done);  \
        __VA_ARGS__;                                                                               \
        done += stretch.count;                                                                     \
    }

/* A table with arrivals has a row of its own too, which is read in their places at first. */
static const void *read_spliced(const struct spliced_column *column, struct chunk chunk,
                                void *buffer)
{
    const struct stretch stretch = stretch_at(column->splice, chunk.first, chunk.count);
    if (stretch.is_own && stretch.count == chunk.count) {
        chunk.first = stretch.first;
        return column_read(&column->own, chunk, buffer);
    }
    const uint32_t *source = column->splice->source + chunk.first,
                   own_rows = (uint32_t)column->splice->own_rows;
    uint32_t rows[CHUNK_ROWS] = {0};
    for (size_t k = 0; k < chunk.count; k++)
        rows[k] = source[k] < own_rows ? source[k] : 0;
    column_gather(&column->own, rows, chunk.count, chunk.precision, buffer, 1);
    for (size_t k = 0; k < chunk.count; k++)
        if (source[k] >= own_rows)
            real_put(chunk.precision, buffer, k,
                     *(const double *)input_row(&column->arrivals, source[k] - own_rows));
    repeat_last_real(chunk, chunk.count, buffer);
    return buffer;
}

const void *column_copy(const carom_column *column, struct chunk chunk, void *buffer)
{
    if (column->type == TYPE_SPLICED)
        return read_spliced(column->data, chunk, buffer);
    const char *from = input_row(column, chunk.first);
    const ptrdiff_t stride = column->stride;
    const size_t count = stride == 0 ? 1 : chunk.count;
    if (column->type == CAROM_FLOAT)
        IN_PRECISION(chunk.precision, EACH_VALUE(float, real_put(known, buffer, k, value)));
    else if (column->type == CAROM_DOUBLE)
        IN_PRECISION(chunk.precision, EACH_VALUE(double, real_put(known, buffer, k, value)));
    else
        for (size_t k = 0; k < count; k++)
            real_put(chunk.precision, buffer, k, column_value(column, chunk.first + k));
    repeat_last_real(chunk, count, buffer);
    return buffer;
}

const void *column_copy_masses(const carom_column *column, struct chunk chunk, void *buffer)
{
    float *singles = buffer;
    column_copy(column, chunk, buffer);
    for (size_t k = 0; k < chunk.count; k++)
        keep_above_zero(singles + k, column, chunk.first + k);
    return buffer;
}

const uint32_t *column_read_indices(const carom_column *column, size_t first, size_t count,
                                    uint32_t *buffer)
{
    const char *from = input_row(column, first);
    const ptrdiff_t stride = column->stride;
    if (type_bytes(column->type) == 4) {
        if (stride == sizeof(uint32_t) && (uintptr_t)from % sizeof(uint32_t) == 0)
            return (const uint32_t *)from;
        EACH_VALUE(uint32_t, buffer[k] = value)
    } else if (type_bytes(column->type) == 8) {
        EACH_VALUE(uint64_t, buffer[k] = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX)
    } else if (column->type == CAROM_INT16) {
        EACH_VALUE(int16_t, buffer[k] = (uint32_t)value)
    } else if (column->type == CAROM_UINT16) {
        EACH_VALUE(uint16_t, buffer[k] = value)
    } else if (column->type == TYPE_SPLICED) {
        const struct spliced_column *spliced = column->data;
        EACH_STRETCH(spliced, {
            const uint32_t *found = column_read_indices(PART_WITH(stretch, spliced), stretch.first,
                                                        stretch.count, buffer + done);
            if (stretch.count == count)
                return found;
            for (size_t k = 0; k < stretch.count; k++)
                buffer[done + k] = found[k];
        })
    } else {
        for (size_t k = 0; k < count; k++)
            buffer[k] = (uint32_t)(int)column_value(column, first + k);
    }
    return buffer;
}

void column_read_integers(const carom_column *column, size_t first, size_t count, uint64_t *to)
{
    const char *from = input_row(column, first);
    const ptrdiff_t stride = column->stride;
    if (type_bytes(column->type) == 8) {
        EACH_VALUE(uint64_t, to[k] = value)
    } else if (column->type == CAROM_INT32) {
        EACH_VALUE(int32_t, to[k] = (uint64_t)value)
    } else if (column->type == CAROM_UINT32) {
        EACH_VALUE(uint32_t, to[k] = value)
    } else {
        for (size_t k = 0; k < count; k++)
            to[k] = (uint64_t)(int)column_value(column, first + k);
    }
}

void column_replace_index(const carom_column *column, size_t first, size_t count, int64_t index,
                          uint32_t replacement, uint32_t *restrict indices)
{
    if (column->type == TYPE_SPLICED) {
        const struct spliced_column *spliced = column->data;
        EACH_STRETCH(spliced,
                     column_replace_index(PART_WITH(stretch, spliced), stretch.first, stretch.count,
                                          index, replacement, indices + done))
        return;
    }
    const char *from = input_row(column, first);
    const ptrdiff_t stride = column->stride;
    const size_t bytes = type_bytes(column->type);
    const int64_t values = bytes < 8 ? (int64_t)1 << (8 * bytes) : 0;
    if (bytes < 8 && (index < -values / 2 || index >= values))
        return;
#define REPLACE(type) EACH_VALUE(type, indices[k] = value == (type)index ? replacement : indices[k])
    if (bytes == 4) {
        REPLACE(uint32_t)
    } else if (bytes == 8) {
        REPLACE(uint64_t)
    } else if (bytes == 2) {
        REPLACE(uint16_t)
    } else {
        REPLACE(uint8_t)
    }
}

double column_value(const carom_column *column, size_t row)
{
    if (!column->data)
        return 0;
    switch (column->type) {
#define RETURN_AS_DOUBLE(type, code)                                                               \
    case code: {                                                                                   \
        type value;                                                                                \
        memcpy(&value, input_row(column, row), sizeof value);                                      \
        return (double)value;                                                                      \
    }
        RETURN_AS_DOUBLE(float, CAROM_FLOAT)
        RETURN_AS_DOUBLE(double, CAROM_DOUBLE)
        RETURN_AS_DOUBLE(int8_t, CAROM_INT8)
        RETURN_AS_DOUBLE(uint8_t, CAROM_UINT8)
        RETURN_AS_DOUBLE(int16_t, CAROM_INT16)
        RETURN_AS_DOUBLE(uint16_t, CAROM_UINT16)
        RETURN_AS_DOUBLE(int32_t, CAROM_INT32)
        RETURN_AS_DOUBLE(uint32_t, CAROM_UINT32)
        RETURN_AS_DOUBLE(int64_t, CAROM_INT64)
        RETURN_AS_DOUBLE(uint64_t, CAROM_UINT64)
    }
    if (column->type != TYPE_SPLICED)
        return 0;
    const struct spliced_column *spliced = column->data;
    const struct stretch stretch = stretch_at(spliced->splice, row, 1);
    return column_value(PART_WITH(stretch, spliced), stretch.first);
}

void output_write(const carom_output *output, size_t first, size_t count, enum precision precision,
                  const void *values)
{
    if (!output->data || count == 0)
        return;
    if (output->type == TYPE_SPLICED) {
        const struct spliced_output *spliced = output->data;
        EACH_STRETCH(spliced,
                     output_write(PART_WITH(stretch, spliced), stretch.first, stretch.count,
                                  precision, real_address(precision, values, done)))
        return;
    }
    char *to = output_row(output, first);
    const ptrdiff_t stride = output->stride;
    if (to == (const char *)values)
        return;
#define WRITE(type)                                                                                \
    for (size_t k = 0; k < count; k++)                                                             \
    memcpy(to + (ptrdiff_t)k * stride, &(type){(type)real_at(known, values, k)}, sizeof(type))
    if (output->type == CAROM_FLOAT)
        IN_PRECISION(precision, WRITE(float));
    else
        IN_PRECISION(precision, WRITE(double));
}

void output_copy_input(const carom_output *output, const carom_column *input, size_t row)
{
    if (!output->data || (input->data && output_row(output, row) == input_row(input, row)))
        return;
    double value = column_value(input, row);
    if (output->type == CAROM_FLOAT)
        memcpy(output_row(output, row), &(float){(float)value}, sizeof(float));
    else
        memcpy(output_row(output, row), &value, sizeof value);
}
