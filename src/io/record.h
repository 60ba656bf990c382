/* Splits text into records of fields, with libcsv. */
#ifndef CAROM_IO_RECORD_H
#define CAROM_IO_RECORD_H

#include <csv.h>

#include <stdbool.h>

enum { MOST_FIELDS = 1024, MOST_RECORD_BYTES = 1 << 16 };

struct record {
    struct csv_parser parser;
    char separator; /* a space stands for any run of blanks */
    size_t count;
    const char *field[MOST_FIELDS]; /* trimmed, and without quotes */
    char text[MOST_RECORD_BYTES];
    size_t used;
    bool complete, too_long;
};

void record_open(struct record *record, char separator);
void record_close(struct record *record);

/* Reads the record at `*cursor`, which a quoted field may carry over several lines. Moves the
 * cursor past it and adds to `*line`. Returns null, or what is wrong with it. */
const char *record_read(struct record *record, const char **cursor, size_t *line);

bool record_is_blank(const struct record *record);

#endif
