/* The caller's columns, a chunk of rows at a time: any stride, alignment and element type. */
#ifndef CAROM_SOLVE_COLUMNS_H
#define CAROM_SOLVE_COLUMNS_H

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

typedef float chunk_buffer[CHUNK_ROWS];

/* 0 for a value that is not a carom_type. */
size_t type_bytes(carom_type type);
bool type_is_real(carom_type type);

/* Whether a kernel can use all these columns where they lie. */
bool are_plain_arrays(const carom_column *const *in, size_t inputs, const carom_output *const *out,
                      size_t outputs);

/* Returns the caller's own memory where a kernel can read that, or else the filled buffer. */
const float *column_read(const carom_column *column, struct chunk chunk, float *buffer);
/* The same, but a double too small for a float stays above 0, where it would mean "fixed". */
const float *column_read_masses(const carom_column *column, struct chunk chunk, float *buffer);
/* An index that does not fit reads as UINT32_MAX. */
const uint32_t *column_read_indices(const carom_column *column, size_t first, size_t count,
                                    uint32_t *buffer);

/* One value of any type. */
double column_value(const carom_column *column, size_t row);

/* Where a kernel should put a chunk's results: the caller's own memory, or the buffer. */
float *output_target(const carom_output *output, struct chunk chunk, float *buffer);
void output_write(const carom_output *output, size_t first, size_t count, const float *values);
/* Gives a row its input's value. If the two are the same memory, nothing is written. */
void output_copy_input(const carom_output *output, const carom_column *input, size_t row);

#endif
