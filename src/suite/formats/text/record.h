/* Splits text into records of fields. Quotes work as in RFC 4180; one inside a bare field is text.
 * This is not libcsv because conda-forge does not have that, and it cannot split at runs of blanks.
 */
#ifndef CAROM_SUITE_FORMATS_TEXT_RECORD_H
#define CAROM_SUITE_FORMATS_TEXT_RECORD_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_FIELDS = 1024, MOST_RECORD_BYTES = 1 << 16 };

struct record {
    char separator;                 /* a space stands for any run of blanks */
    size_t count, quoted;           /* of the fields */
    const char *field[MOST_FIELDS]; /* trimmed, and without quotes */
    char text[MOST_RECORD_BYTES];
};

/* Reads the record at `*cursor`, in a text whose last line ends in '\n'. A quoted field may carry
 * it over several lines. Moves the cursor past it and adds to `*line`. Returns null, or what is
 * wrong with it. */
const char *record_read(struct record *record, const char **cursor, size_t *line);

/* Splits one line at its blanks, up to any '#', with no regard for quotes. Returns the same. */
const char *record_read_words(struct record *record, const char *line);

bool record_is_blank(const struct record *record);

#endif
