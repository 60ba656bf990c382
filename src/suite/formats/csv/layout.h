/* What the first lines of delimited text show: its separator, its columns and their units, and
 * where its rows start. */
#ifndef CAROM_SUITE_FORMATS_CSV_LAYOUT_H
#define CAROM_SUITE_FORMATS_CSV_LAYOUT_H

#include "suite/formats/table/table.h"
#include "suite/formats/text/record.h"

struct layout {
    struct table *table;
    struct record record;       /* with the table's separator */
    const char *header, *units; /* their lines, which are no part of the title; may be null */
    size_t needed_fields;
    size_t first_line;    /* from which there may be rows */
    uint64_t stated_rows; /* by that line, if it may be a count rather than a row; else 0 */
    /* R writes a name before each row, with no heading for it. */
    enum { NO_ROW_NAMES, ROW_NAMES, ROW_NAMES_FROM_1 } row_names;
    size_t numbers_in_title; /* the line of a title that may have been meant as a row, or 0 */
};

/* Maps the table's columns, and keeps its title. */
void layout_find(struct layout *layout, const char *text);

bool is_comment(const char *line);

/* It is no comment, and holds more than separators. */
bool is_row(const char *line);

/* Whether a comment, without its '#', could be a row of the table. It spoils the record. */
bool has_shape_of_row(struct layout *layout, const char *comment);

size_t count_numbers(const struct record *record);

/* Separators at the end of the record do not count, once it has as many fields as the table. */
size_t width_of_row(const struct layout *layout);

/* title.c: Yade opens a file with "#format x_y_z_r" and its like, or with "##PERIODIC:: LX LY LZ",
 * which becomes the set's box. Returns the names of the columns, or null if the file is not Yade's.
 */
char **read_yade_title(struct table *table, const char *text);

/* Such as "Lx = 10" or "# box size: 4 4 4". */
bool may_give_box(const char *line);

#endif
