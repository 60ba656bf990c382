#include "reading.h"

#include "suite/util/free_memory.h"
#include "suite/util/text.h"

#include <carom.h>

#include <string.h>

bool reading_begin_table(struct reading *reading, const struct table *table, size_t row_bytes,
                         struct origin *origin, struct failure *failure)
{
    if (table->most_rows > CAROM_MAX_ROWS)
        return FAIL(failure, "%s: it has %zu rows; the limit is %zu", table->path, table->most_rows,
                    CAROM_MAX_ROWS);
    if (!free_memory_allows((double)row_bytes * (double)table->most_rows, table->path, failure))
        return false;
    if (*table->unknown)
        append(reading->ignored, sizeof reading->ignored, "%s%s: %s", *reading->ignored ? "; " : "",
               table->path, table->unknown);
    return !origin || (origin->path = strdup(table->path)) ||
           FAIL(failure, "%s: out of memory", table->path);
}

enum row_status reading_next(struct table *table, size_t rows, struct failure *failure)
{
    const enum row_status status = table_next(table, failure);
    if (status != ROW_READ || rows < table->most_rows)
        return status;
    failure_write(failure, "%s:%zu: the file grew while it was read", table->path, table->line);
    return ROW_FAILED;
}

bool read_single_row(struct reading *reading, struct table *table, row_reader *read_row,
                     struct failure *failure)
{
    if (!reading_begin_table(reading, table, 0, NULL, failure))
        return false;
    size_t rows = 0;
    enum row_status status;
    while ((status = table_next(table, failure)) == ROW_READ && ++rows == 1)
        if (!read_row(table, reading->ids.set, failure))
            return false;
    return status != ROW_FAILED &&
           (rows == 1 || FAIL(failure, "%s: it must have exactly one row", table->path));
}
