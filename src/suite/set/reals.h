/* A column of a set or of a solution, in the set's precision. */
#ifndef CAROM_SUITE_SET_REALS_H
#define CAROM_SUITE_SET_REALS_H

#include <carom.h>

#include <stdbool.h>

/* At most one is not null. An absent column has neither, and reads as 0. */
struct reals {
    float *singles;
    double *doubles;
};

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

#endif
