#include "record.h"

#include <string.h>

static const char no_break_space[] = "\xc2\xa0";

static size_t blank_at(const char *text, size_t length)
{
    if (length >= 1 && (*text == ' ' || *text == '\t'))
        return 1;
    return length >= 2 && memcmp(text, no_break_space, 2) == 0 ? 2 : 0;
}

static void take_field(void *data, size_t length, void *context)
{
    struct record *record = context;
    const char *text = data;
    for (size_t blank; (blank = blank_at(text, length)) > 0; length -= blank)
        text += blank;
    while (length > 0) {
        if (blank_at(text + length - 1, 1))
            length -= 1;
        else if (length >= 2 && blank_at(text + length - 2, 2) == 2)
            length -= 2;
        else
            break;
    }
    if (length == 0 && record->separator == ' ')
        return;
    if (record->count == MOST_FIELDS || length >= MOST_RECORD_BYTES - record->used) {
        record->too_long = true;
        return;
    }
    char *copy = record->text + record->used;
    if (length > 0)
        memcpy(copy, text, length);
    copy[length] = '\0';
    record->field[record->count++] = copy;
    record->used += length + 1;
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    ((struct record *)context)->complete = true;
}

void record_open(struct record *record, char separator)
{
    csv_init(&record->parser, CSV_REPALL_NL);
    csv_set_delim(&record->parser, (unsigned char)separator);
    record->separator = separator;
    record->count = 0;
}

void record_close(struct record *record)
{
    csv_free(&record->parser);
}

static bool feed(struct record *record, const char *text, size_t length)
{
    while (length > 0) {
        /* libcsv has one separator, so a tab among spaces goes in as a space. */
        const char *tab = record->separator == ' ' ? memchr(text, '\t', length) : NULL;
        size_t run = tab ? (size_t)(tab - text) : length;
        if (csv_parse(&record->parser, text, run, take_field, end_record, record) != run ||
            (tab && csv_parse(&record->parser, " ", 1, take_field, end_record, record) != 1))
            return false;
        text += run + (tab != NULL);
        length -= run + (tab != NULL);
    }
    return true;
}

const char *record_read(struct record *record, const char **cursor, size_t *line)
{
    record->count = record->used = 0;
    record->complete = record->too_long = false;
    for (size_t bytes = 0; !record->complete;) {
        if (**cursor == '\0')
            return "a quote is never closed";
        const char *start = *cursor;
        size_t length = strcspn(start, "\n") + 1;
        *cursor += length;
        ++*line;
        bytes += length;
        if (bytes > MOST_RECORD_BYTES)
            return "the row is longer than 64 KiB, or a quote is never closed";
        if (!feed(record, start, length))
            return "out of memory";
    }
    return record->too_long ? "the row has more than 1024 fields" : NULL;
}

bool record_is_blank(const struct record *record)
{
    for (size_t k = 0; k < record->count; k++)
        if (*record->field[k])
            return false;
    return true;
}
