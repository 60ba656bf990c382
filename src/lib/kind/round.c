#include "kind.h"

static void find_rows(enum precision precision, const void *const *columns, size_t count,
                      uint8_t *restrict found)
{
    const void *ra = columns[CONTACT_RA], *rb = columns[CONTACT_RB];
    IN_PRECISION(precision, {
        for (size_t k = 0; k < count; k++)
            found[k] = (int)(real_at(known, ra, k) != 0) | (int)(real_at(known, rb, k) != 0);
    });
}

const struct kind kind_round = {.name = "round",
                                .geometry = ROUND_COLUMNS,
                                .points = 1,
                                .deciding_columns = ROUND_COLUMNS,
                                .find_rows = find_rows};
