/* What the readers of the two tables share. */
#ifndef CAROM_IO_READ_COMMON_H
#define CAROM_IO_READ_COMMON_H

#include "base/text.h"
#include "read_set.h"
#include "table.h"

#include <carom.h>

#include <math.h>
#include <string.h>

/* Opens a table, refuses one that is too long, and notes where the rows come from. */
static inline bool open_rows(struct table *table, const char *columns, struct origin *origin,
                             struct read_report *report, struct failure *failure)
{
    if (!table_open(table, columns, failure))
        return false;
    if (table->most_rows > CAROM_MAX_ROWS)
        return FAIL(failure, "%s: it has %zu rows; the limit is %zu", table->path, table->most_rows,
                    CAROM_MAX_ROWS);
    if (*table->unknown)
        append(report->ignored, sizeof report->ignored, "%s%s: %s", *report->ignored ? "; " : "",
               table->path, table->unknown);
    origin->path = strdup(table->path);
    return origin->path || FAIL(failure, "%s: out of memory", table->path);
}

static inline bool read_finite(struct table *table, size_t key, double *value,
                               struct failure *failure)
{
    return table_number(table, key, value, failure) &&
           (isfinite(*value) || table_refuse(table, key, "it must be finite", failure));
}

static inline bool read_float(struct table *table, size_t key, float *value,
                              struct failure *failure)
{
    double number;
    if (!table_number(table, key, &number, failure))
        return false;
    *value = (float)number;
    return isfinite(*value) || isinf(number) ||
           table_refuse(table, key, "that is too large for single precision", failure);
}

#endif
