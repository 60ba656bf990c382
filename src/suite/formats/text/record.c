#include "record.h"

#include <string.h>

struct scan {
    const char *from;
    char *to;
    const char *limit; /* leaves room for the field's NUL */
    char separator;
    size_t lines;
};

static const char too_wide[] = "the row has more than 1024 fields";
static const char too_long[] = "the row is longer than 64 KiB, or a quote is never closed";

/* The bytes of a space, a tab or a no-break space. */
static size_t blank_at(const char *text)
{
    return *text == ' ' || *text == '\t' ? 1 : text[0] == '\xc2' && text[1] == '\xa0' ? 2 : 0;
}

static void skip_blanks(struct scan *scan)
{
    while (blank_at(scan->from) && !(*scan->from == '\t' && scan->separator == '\t'))
        scan->from += blank_at(scan->from);
}

static bool at_field_end(const struct scan *scan)
{
    return *scan->from == '\n' || *scan->from == scan->separator ||
           (scan->separator == ' ' && blank_at(scan->from));
}

static const char *copy_quoted(struct scan *scan)
{
    for (scan->from++; scan->from[0] != '"' || scan->from[1] == '"'; scan->from++) {
        if (*scan->from == '\0')
            return "a quote is never closed";
        if (scan->to >= scan->limit)
            return too_long;
        scan->lines += *scan->from == '\n';
        scan->from += *scan->from == '"';
        *scan->to++ = *scan->from;
    }
    scan->from++;
    if (scan->separator != ' ')
        skip_blanks(scan);
    return at_field_end(scan) ? NULL : "text follows a closing quote";
}

static const char *copy_bare(struct scan *scan)
{
    while (!at_field_end(scan)) {
        if (scan->to >= scan->limit)
            return too_long;
        *scan->to++ = *scan->from++;
    }
    return NULL;
}

static const char *trim(char *field, char *end)
{
    *end = '\0';
    while (blank_at(field))
        field += blank_at(field);
    while (end > field &&
           (blank_at(end - 1) == 1 || (end - field >= 2 && blank_at(end - 2) == 2))) {
        end -= blank_at(end - 1) == 1 ? 1 : 2;
        *end = '\0';
    }
    return field;
}

const char *record_read(struct record *record, const char **cursor, size_t *line)
{
    struct scan scan = {*cursor, record->text, record->text + MOST_RECORD_BYTES - 1,
                        record->separator, 1};
    record->count = record->quoted = 0;
    do {
        skip_blanks(&scan);
        if (scan.separator == ' ' && *scan.from == '\n')
            break;
        if (record->count == MOST_FIELDS)
            return too_wide;
        char *field = scan.to;
        record->quoted += *scan.from == '"';
        const char *fault = field > scan.limit  ? too_long
                            : *scan.from == '"' ? copy_quoted(&scan)
                                                : copy_bare(&scan);
        if (fault)
            return fault;
        record->field[record->count++] = trim(field, scan.to++);
    } while (*scan.from != '\n' && (scan.separator == ' ' || *scan.from++));
    *cursor = scan.from + 1;
    *line += scan.lines;
    return NULL;
}

const char *record_read_words(struct record *record, const char *line)
{
    const size_t length = strcspn(line, "#\n");
    record->count = 0;
    if (length >= MOST_RECORD_BYTES)
        return "the row is longer than 64 KiB";
    memcpy(record->text, line, length);
    record->text[length] = '\0';
    char *rest = record->text;
    for (const char *word; (word = strtok_r(rest, " \t\f", &rest));) {
        if (record->count == MOST_FIELDS)
            return too_wide;
        record->field[record->count++] = word;
    }
    return NULL;
}

bool record_is_blank(const struct record *record)
{
    for (size_t k = 0; k < record->count; k++)
        if (*record->field[k])
            return false;
    return true;
}
