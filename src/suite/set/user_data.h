/* What a set's files held that no solver reads, kept so that it can be written again. A function
 * that returns false ran out of memory. */
#ifndef CAROM_SUITE_SET_USER_DATA_H
#define CAROM_SUITE_SET_USER_DATA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct text_buffer {
    char *text;
    size_t size, room;
};

bool text_buffer_add(struct text_buffer *buffer, const char *bytes, size_t count);

/* How the file stored a column. Delimited text has no types. */
enum cell_type { CELLS_UNTYPED, CELLS_TEXT, CELLS_FLOAT, CELLS_DOUBLE };

enum { UNIT_BYTES = 48 };

struct user_column {
    char *name, unit[UNIT_BYTES];
    enum cell_type type;
    struct text_buffer cells; /* each ends in a NUL */
    size_t *start;            /* of each row's cell */
};

/* Of one table. */
struct user_data {
    size_t rows, column_count;
    struct user_column *columns;
    /* Of contacts: the bodies that each row joined, for the contacts may be found anew. */
    uint32_t *a, *b;
    struct text_buffer comments; /* whole lines */
    /* The file that the table was read from, if it was delimited text. */
    dev_t device;
    ino_t inode;
};

/* Adds a column with room for that many rows. */
bool user_data_add_column(struct user_data *data, const char *name, const char *unit,
                          enum cell_type type, size_t rows);
bool user_column_add_cell(struct user_column *column, size_t row, const char *text);

static inline const char *user_column_cell(const struct user_column *column, size_t row)
{
    return column->cells.text + column->start[row];
}

bool user_data_came_from(const struct user_data *data, const char *path);
void user_data_release(struct user_data *data);

#endif
