/* A table made of some of the caller's rows, with some from other ranks among them. Nothing is
 * copied for it: its columns have a type of their own, and the calls of columns.h look each row up.
 */
#ifndef CAROM_LIB_COLUMNS_SPLICE_H
#define CAROM_LIB_COLUMNS_SPLICE_H

#include "kernels/columns.h"

#include <carom.h>
#include <stdbool.h>

#define TYPE_SPLICED ((carom_type)15)

enum { SPLICE_BLOCK = 64 };

struct splice {
    size_t own_rows;         /* of the caller's; the arrivals are numbered after them */
    const uint32_t *source;  /* of each row */
    const uint8_t *has_seam; /* 1 for each block of rows that has an arrival, or skips a row */
    /* Masks of the outputs that end as floats: the caller's, each arrival's, and all together. */
    column_mask own_narrow, narrow;
    carom_column arrivals_narrow;
};

/* In each of these, `whole` stands in the table, and its data is the struct itself. */
struct spliced_column {
    carom_column whole;
    const struct splice *splice;
    carom_column own, arrivals; /* whose reals are doubles */
};

struct spliced_output {
    carom_output whole;
    const struct splice *splice;
    carom_output own, arrivals;
};

#endif
