#include "copies.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { RECORDS = 64 }; /* at a time, which stay in the first cache while their columns are read */

struct comparison {
    const struct sharing *sharing;
    const struct body_table *bodies;
    column_mask columns;
    size_t record_bytes;
};

/* `own` and `other` are the records of the body in that entry of `lower`. */
static carom_status compare_body(const struct comparison *comparison, size_t entry, const void *own,
                                 const void *other, struct error *error)
{
    const struct body_table *bodies = comparison->bodies;
    const struct neighbours *lower = &comparison->sharing->lower;
    const int digits = bodies->precision == PRECISION_SINGLE ? 9 : 17;
    size_t place = 0;
    EACH_COLUMN (k, comparison->columns) {
        const double here = real_at(bodies->precision, own, place),
                     there = real_at(bodies->precision, other, place++);
        if (!islessgreater(here, there))
            continue;
        const size_t row = lower->rows[entry];
        return error_set(
            error, CAROM_BAD_VALUE, (struct place){"bodies", body_column_names[k], row},
            "%s is %.*g, but is %.*g on rank %d; all copies of the body with id %" PRIu64
            " must be the same",
            body_column_names[k], digits, here, digits, there, neighbour_at(lower, entry),
            comparison->sharing->ids[row]);
    }
    return CAROM_OK;
}

static size_t records_from(const struct neighbours *list, size_t first)
{
    return list->row_count - first < RECORDS ? list->row_count - first : RECORDS;
}

static carom_status compare_records(const struct comparison *comparison, const char *records,
                                    struct error *error)
{
    const struct neighbours *lower = &comparison->sharing->lower;
    const size_t bytes = comparison->record_bytes;
    union {
        float singles[RECORDS * BODY_COLUMNS];
        double doubles[RECORDS * BODY_COLUMNS];
    } own;
    for (size_t first = 0; first < lower->row_count; first += RECORDS) {
        const size_t count = records_from(lower, first);
        const char *other = records + first * bytes;
        gather_bodies(comparison->bodies, comparison->columns, lower->rows + first, count, &own);
        if (memcmp(&own, other, count * bytes) == 0)
            continue;
        for (size_t k = 0; k < count; k++)
            if (compare_body(comparison, first + k, (char *)&own + k * bytes, other + k * bytes,
                             error) != CAROM_OK)
                return CAROM_BAD_VALUE;
    }
    return CAROM_OK;
}

carom_status compare_copies(const struct sharing *sharing, struct ranks *ranks,
                            const struct body_table *bodies, column_mask columns, struct pool *pool,
                            struct error *error)
{
    const struct neighbours *lower = &sharing->lower, *higher = &sharing->higher;
    columns &= bodies->given;
    const size_t bytes = column_count(columns) * precision_bytes(bodies->precision);
    char *out = ranks_reserve(ranks, pool, 0, (higher->row_count + lower->row_count) * bytes);
    if (!out)
        return ranks_stopped(error);
    for (size_t first = 0; first < higher->row_count; first += RECORDS)
        gather_bodies(bodies, columns, higher->rows + first, records_from(higher, first),
                      out + first * bytes);
    if (!ranks_agree(ranks, true))
        return ranks_stopped(error);
    char *in = out + higher->row_count * bytes;
    exchange_records(ranks, higher, out, lower, in, bytes);
    return compare_records(&(struct comparison){sharing, bodies, columns, bytes}, in, error);
}
