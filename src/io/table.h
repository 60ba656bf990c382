/* Tables as people save them: any usual separator, case and decimal mark, with titles, comments,
 * blank rows and columns that we do not know. docs/formats.md has the rules. */
#ifndef CAROM_IO_TABLE_H
#define CAROM_IO_TABLE_H

#include "record.h"
#include "text_file.h"

enum { MOST_KEYS = 32 };

struct table {
    const char *path;
    /* For each key, its names with a space after each. The first is for messages. */
    const char *const *names;
    size_t keys;

    struct text_file file;
    struct record *record;
    const char *cursor;
    size_t next_line, line; /* `line` is where the current row starts */
    size_t most_rows;
    size_t fields, needed_fields;
    int field_of[MOST_KEYS]; /* -1 if absent */
    char unknown[200];       /* headings that were ignored */

    /* Where each decimal mark was first seen, or 0. "1,234" alone proves nothing. */
    size_t point_line, comma_line, doubtful_line;
    char doubtful[16];
};

/* Set path, names and keys first. `columns` names the fields of a file with no header, and may be
 * null. Close the table either way. */
bool table_open(struct table *table, const char *columns, struct failure *failure);
void table_close(struct table *table);

enum row_status { ROW_READ, ROW_END, ROW_FAILED };
enum row_status table_next(struct table *table, struct failure *failure);

static inline bool table_has(const struct table *table, size_t key)
{
    return table->field_of[key] >= 0;
}

/* Of the current row; "" if the column is absent. */
const char *table_text(const struct table *table, size_t key);
bool table_number(struct table *table, size_t key, double *value, struct failure *failure);

/* Always false: "path:line: name is value; <advice>". */
bool table_refuse(const struct table *table, size_t key, const char *advice,
                  struct failure *failure);

#endif
