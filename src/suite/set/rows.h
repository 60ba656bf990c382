/* Copying rows from one set to another, whatever columns they have. A part is the bodies or the
 * contacts. A function that returns false ran out of memory. */
#ifndef CAROM_SUITE_SET_ROWS_H
#define CAROM_SUITE_SET_ROWS_H

#include "set.h"

struct set_columns {
    column_mask shape, body, contact;
    bool id_numbers, colours;
};

struct set_columns set_columns_of(const struct set *set);

/* An empty set that is otherwise the model: its names, settings, units and files. */
bool set_begin_like(struct set *set, const struct set *model);

/* Gives a part that has no rows those columns, and that many rows of zeros. */
bool set_make_rows(struct set *set, size_t part, size_t rows, struct set_columns columns);

void set_drop_shapes(struct set *set);

struct array {
    void *data;
    size_t width;
};

static inline struct array array_of(struct reals column)
{
    return (struct array){reals_data(column), reals_bytes(column, 1)};
}

enum { MOST_ARRAYS = SHAPE_COLUMNS + BODY_COLUMNS + CONTACT_COLUMNS };

/* Lists those that a part has, except a and b, and returns how many. */
size_t set_arrays(const struct set *set, size_t part, struct array arrays[MOST_ARRAYS]);

void pick_rows(void *into, struct array from, const uint32_t *rows, size_t count);

#endif
