/* A column of a set or of a solution, in the set's precision. */
#ifndef CAROM_SUITE_SET_REALS_H
#define CAROM_SUITE_SET_REALS_H

#include "lib/internal.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* At most one is not null. An absent column has neither, and reads as 0. */
struct reals {
    float *singles;
    double *doubles;
};

/* Single, unless the type is double. */
static inline enum precision precision_of_type(carom_type type)
{
    return type == CAROM_DOUBLE ? PRECISION_DOUBLE : PRECISION_SINGLE;
}

#define NO_REALS ((struct reals){NULL, NULL})

/* Zeros that belong to no set; free their data. They are absent if memory ran out. */
static inline struct reals reals_create(enum precision precision, size_t rows)
{
    void *data = calloc(rows + 1, precision_bytes(precision));
    return precision == PRECISION_DOUBLE ? (struct reals){.doubles = data}
                                         : (struct reals){.singles = data};
}

static inline void *reals_data(struct reals column)
{
    return column.singles ? (void *)column.singles : column.doubles;
}

static inline bool reals_present(struct reals column)
{
    return reals_data(column) != NULL;
}

static inline size_t reals_bytes(struct reals column, size_t rows)
{
    return rows * (column.singles ? sizeof(float) : column.doubles ? sizeof(double) : 0);
}

static inline double reals_at(struct reals column, size_t row)
{
    return column.singles ? column.singles[row] : column.doubles ? column.doubles[row] : 0;
}

/* The column must be present. */
static inline void reals_put(struct reals column, size_t row, double value)
{
    if (column.singles)
        column.singles[row] = (float)value;
    else
        column.doubles[row] = value;
}

/* Between columns of one precision. It does nothing if `to` is absent. */
static inline void reals_copy(struct reals to, struct reals from, size_t rows)
{
    if (reals_present(to))
        memcpy(reals_data(to), reals_data(from), reals_bytes(to, rows));
}

#endif
