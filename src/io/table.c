#include "table.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TITLE_LINES = 200, NAME_BYTES = 64 };
static const char separators[] = "\t;,| ";

static int name_length(const struct table *table, size_t key)
{
    return (int)strcspn(table->names[key], " ");
}

/* Letters and digits alone, in lower case, without a unit in brackets. */
static void simplify(const char *name, size_t length, char simple[NAME_BYTES])
{
    size_t count = 0;
    for (size_t k = 0; k < length && !strchr("([", name[k]) && count + 1 < NAME_BYTES; k++)
        if (isalnum((unsigned char)name[k]) || (unsigned char)name[k] > 127)
            simple[count++] = (char)tolower((unsigned char)name[k]);
    simple[count] = '\0';
}

static int key_named(const struct table *table, const char *heading)
{
    char wanted[NAME_BYTES], known[NAME_BYTES];
    simplify(heading, strlen(heading), wanted);
    for (size_t key = 0; key < table->keys; key++) {
        for (const char *name = table->names[key]; *name; name += strcspn(name, " ") + 1) {
            simplify(name, strcspn(name, " "), known);
            if (strcmp(wanted, known) == 0)
                return (int)key;
        }
    }
    return -1;
}

/* A spreadsheet's error in the first column must be refused, not skipped. */
static bool is_comment(const char *line)
{
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
    line += strspn(line, " \t");
    for (size_t k = 0; *line == '#' && k < COUNT_OF(errors); k++)
        if (strncmp(line, errors[k], strlen(errors[k])) == 0)
            return false;
    return *line == '#';
}

static const char *after_line(const char *line)
{
    return line + strcspn(line, "\n") + 1;
}

/* Splits one line on trial. The record is left empty if it cannot be split. */
static void try_split(struct record *record, const char *line, char separator)
{
    size_t lines = 0;
    record->separator = separator;
    if (is_comment(line))
        line += strspn(line, "# \t");
    if (record_read(record, &line, &lines))
        record->count = 0;
}

/* Copies a number as C writes it: a point for a comma, and ASCII's minus for Unicode's. */
static bool rewrite_number(const char *text, char plain[NAME_BYTES])
{
    size_t count = 0;
    for (; *text && count + 1 < NAME_BYTES; text++) {
        bool minus = strncmp(text, "\xe2\x88\x92", 3) == 0;
        plain[count++] = (char)(minus ? '-' : *text == ',' ? '.' : *text);
        text += minus ? 2 : 0;
    }
    plain[count] = '\0';
    return *text == '\0';
}

static bool read_number(const char *text, double *value)
{
    char plain[NAME_BYTES];
    return parse_real(text, value) || (rewrite_number(text, plain) && parse_real(plain, value));
}

static size_t count_numbers(const struct record *record)
{
    size_t numbers = 0;
    double value;
    for (size_t k = 0; k < record->count; k++)
        numbers += read_number(record->field[k], &value);
    return numbers;
}

static bool map_fields(struct table *table, size_t line, bool all_known, struct failure *failure)
{
    const struct record *record = table->record;
    table->fields = record->count;
    for (size_t k = 0; k < record->count; k++) {
        const char *heading = record->field[k];
        int key = key_named(table, heading);
        if (key < 0 && all_known && strcmp(heading, "-") != 0)
            return FAIL(failure, "--columns: there is no column \"%.40s\"; write - to skip one",
                        heading);
        if (key < 0 && *heading && !all_known)
            append(table->unknown, sizeof table->unknown, "%s%.40s", *table->unknown ? ", " : "",
                   heading);
        if (key < 0)
            continue;
        if (table_has(table, (size_t)key))
            return FAIL(failure, "%s:%zu: columns %d and %zu both give %.*s; remove one",
                        table->path, line, table->field_of[key] + 1, k + 1,
                        name_length(table, (size_t)key), table->names[key]);
        table->field_of[key] = (int)k;
        table->needed_fields = k + 1;
    }
    return true;
}

static void start_at(struct table *table, const char *line, size_t number, char separator)
{
    table->cursor = line;
    table->next_line = number;
    table->record->separator = separator;
}

/* The header is the line above the numbers that names the most columns. */
static bool find_header(struct table *table, struct failure *failure)
{
    const char *best = NULL, *line = table->file.text;
    size_t best_score = 0, best_number = 0;
    char best_separator = ',';
    bool in_data = false;
    for (size_t number = 1; *line && number <= MOST_TITLE_LINES && !in_data;
         number++, line = after_line(line)) {
        for (const char *separator = separators; *separator; separator++) {
            try_split(table->record, line, *separator);
            size_t score = 0;
            for (size_t k = 0; k < table->record->count; k++)
                score += key_named(table, table->record->field[k]) >= 0;
            if (score > best_score ||
                (score == best_score && score > 0 && line != best && !is_comment(line))) {
                best = line;
                best_score = score;
                best_number = number;
                best_separator = *separator;
            }
            in_data |=
                best_score > 1 && !is_comment(line) && count_numbers(table->record) >= best_score;
        }
    }
    if (!best)
        return FAIL(failure,
                    "%s:1: no header names a column that Carom knows; add one, or use --columns",
                    table->path);
    try_split(table->record, best, best_separator);
    if (!map_fields(table, best_number, false, failure))
        return false;
    start_at(table, after_line(best), best_number + 1, best_separator);
    return true;
}

static size_t count_rows(const char *line)
{
    size_t rows = 0;
    for (; *line; line = after_line(line))
        rows += line[strspn(line, " \t,;|")] != '\n' && !is_comment(line);
    return rows;
}

/* Packing files often open with their count of discs. The rows that follow have decimals there. */
static bool is_count_line(struct table *table, const char *line, char separator)
{
    uint64_t count, next;
    const char *rest = after_line(line);
    if (!parse_whole(table->record->field[0], &count) || count == 0 || count != count_rows(rest))
        return false;
    try_split(table->record, rest, separator);
    return table->record->count > 0 && !parse_whole(table->record->field[0], &next);
}

/* Without a header, the rows start at the first line that holds a number for each named column,
 * or nearly: a row with one bad value must be refused, not taken for a title. */
static bool find_first_row(struct table *table, const char *columns, struct failure *failure)
{
    char names[512] = "";
    append(names, sizeof names, "%.500s\n", columns);
    try_split(table->record, names, ',');
    if (!map_fields(table, 1, true, failure))
        return false;
    const char *line = table->file.text;
    for (size_t number = 1; *line && number <= MOST_TITLE_LINES;
         number++, line = after_line(line)) {
        for (const char *separator = separators; *separator && !is_comment(line); separator++) {
            try_split(table->record, line, *separator);
            if (table->record->count < table->needed_fields ||
                table->record->count > table->fields + 1 ||
                2 * count_numbers(table->record) < table->fields ||
                (table->record->count > table->fields && *table->record->field[table->fields]))
                continue;
            bool skip = is_count_line(table, line, *separator);
            start_at(table, skip ? after_line(line) : line, number + skip, *separator);
            return true;
        }
    }
    return FAIL(
        failure,
        "%s: no line holds the %zu numbers that --columns names; write - for each column to skip",
        table->path, table->fields);
}

bool table_open(struct table *table, const char *columns, struct failure *failure)
{
    for (size_t key = 0; key < MOST_KEYS; key++)
        table->field_of[key] = -1;
    table->record = malloc(sizeof *table->record);
    if (!table->record)
        return FAIL(failure, "%s: out of memory", table->path);
    if (!text_file_read(&table->file, table->path, failure))
        return false;
    if (table->file.size == 0)
        return FAIL(failure, "%s: the file is empty", table->path);
    if (!(columns ? find_first_row(table, columns, failure) : find_header(table, failure)))
        return false;
    table->most_rows = count_rows(table->cursor);
    return true;
}

void table_close(struct table *table)
{
    free(table->record);
    free(table->file.text);
}

static bool check_width(const struct table *table, struct failure *failure)
{
    const struct record *record = table->record;
    size_t count = record->count;
    while (count > table->fields && !*record->field[count - 1])
        count--;
    /* With blanks for separators, a missing value would shift the rest unseen. */
    size_t least = record->separator == ' ' ? table->fields : table->needed_fields;
    if (count >= least && count <= table->fields)
        return true;
    return FAIL(failure, "%s:%zu: the row has %zu fields, but the table has %zu columns",
                table->path, table->line, count, table->fields);
}

static bool check_decimal_mark(const struct table *table, struct failure *failure)
{
    /* Semicolons are what spreadsheets use where the comma is the decimal mark. */
    if (!table->doubtful_line || table->comma_line ||
        (table->record->separator == ';' && !table->point_line))
        return true;
    return FAIL(
        failure,
        "%s:%zu: the comma in %s may mark decimals or thousands; write it with a point, or without",
        table->path, table->doubtful_line, table->doubtful);
}

enum row_status table_next(struct table *table, struct failure *failure)
{
    while (*table->cursor) {
        table->line = table->next_line;
        if (is_comment(table->cursor) || table->cursor[strspn(table->cursor, " \t,;|")] == '\n') {
            table->cursor = after_line(table->cursor);
            table->next_line++;
            continue;
        }
        const char *fault = record_read(table->record, &table->cursor, &table->next_line);
        if (fault) {
            failure_write(failure, "%s:%zu: %s", table->path, table->line, fault);
            return ROW_FAILED;
        }
        if (!record_is_blank(table->record))
            return check_width(table, failure) ? ROW_READ : ROW_FAILED;
    }
    return check_decimal_mark(table, failure) ? ROW_END : ROW_FAILED;
}

const char *table_text(const struct table *table, size_t key)
{
    return table_has(table, key) ? table->record->field[table->field_of[key]] : "";
}

bool table_refuse(const struct table *table, size_t key, const char *advice,
                  struct failure *failure)
{
    const char *text = table_text(table, key);
    return FAIL(failure, "%s:%zu: %.*s is %.60s; %s", table->path, table->line,
                name_length(table, key), table->names[key], *text ? text : "empty", advice);
}

static bool may_be_thousands(const char *text, const char *comma)
{
    text += *text == '-' || *text == '+';
    return *text != '0' && comma > text && comma - text <= 3 && strlen(comma) == 4 &&
           strspn(comma + 1, "0123456789") == 3;
}

bool table_number(struct table *table, size_t key, double *value, struct failure *failure)
{
    const char *text = table_text(table, key), *mark = strpbrk(text, ".,");
    if (!read_number(text, value))
        return table_refuse(table, key, "it must be a number", failure);
    if (!mark)
        return true;
    size_t *first = *mark == '.'                   ? &table->point_line
                    : may_be_thousands(text, mark) ? &table->doubtful_line
                                                   : &table->comma_line;
    if (*first == 0 && first == &table->doubtful_line)
        append(table->doubtful, sizeof table->doubtful, "%s", text);
    if (*first == 0)
        *first = table->line;
    if (table->point_line && table->comma_line)
        return table_refuse(
            table, key, "the file mixes decimal points and commas; use one or the other", failure);
    return true;
}
