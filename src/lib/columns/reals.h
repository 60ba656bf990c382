/* Arrays of reals in either precision. */
#ifndef CAROM_LIB_COLUMNS_REALS_H
#define CAROM_LIB_COLUMNS_REALS_H

#include "kernels/precision.h"

#include <carom.h>

/* Compiles a statement once for each precision, which it finds in the constant `known`. */
#define IN_PRECISION(wanted, ...)                                                                  \
    do {                                                                                           \
        if ((wanted) == PRECISION_DOUBLE) {                                                        \
            const enum precision known = PRECISION_DOUBLE;                                         \
            __VA_ARGS__;                                                                           \
        } else {                                                                                   \
            const enum precision known = PRECISION_SINGLE;                                         \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

static inline carom_type precision_type(enum precision precision)
{
    return precision == PRECISION_DOUBLE ? CAROM_DOUBLE : CAROM_FLOAT;
}

static inline void *real_address(enum precision precision, const void *reals, size_t index)
{
    return (char *)reals + index * precision_bytes(precision);
}

static inline double real_at(enum precision precision, const void *reals, size_t index)
{
    return precision == PRECISION_DOUBLE ? ((const double *)reals)[index]
                                         : ((const float *)reals)[index];
}

static inline void real_put(enum precision precision, void *reals, size_t index, double value)
{
    if (precision == PRECISION_DOUBLE)
        ((double *)reals)[index] = value;
    else
        ((float *)reals)[index] = (float)value;
}

/* Without `volatile`, GCC 12 drops the rounding when it vectorises two of these. */
static inline double real_rounded(enum precision precision, double value)
{
    if (precision == PRECISION_DOUBLE)
        return value;
    const volatile float rounded = (float)value;
    return rounded;
}

#endif
