#include "read.h"

#include "suite/formats/text/record.h"
#include "suite/util/text.h"

#include <carom.h>

#include <stdlib.h>
#include <string.h>

/* A record may run over several lines, and its quotes are doubled in the file. */
enum { NUMBER_BYTES = 64, RECORD_REACH = 3 * MOST_RECORD_BYTES };
static const char separators[] = "\t;,| ";

struct delimited {
    struct text_file *file, own_file;
    size_t fields, needed_fields;
    size_t first_line;    /* of the rows */
    uint64_t stated_rows; /* by that line, if it may be a count rather than a row; else 0 */
    /* Where each decimal mark was first seen, or 0. "1,234" alone proves nothing. */
    size_t point_line, comma_line, doubtful_line;
    struct failure doubt;
    struct record record;
};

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

static bool is_row(const char *line)
{
    return line[strspn(line, " \t,;|")] != '\n' && !is_comment(line);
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
static bool rewrite_number(const char *text, char plain[NUMBER_BYTES])
{
    size_t count = 0;
    for (; *text && count + 1 < NUMBER_BYTES; text++) {
        bool minus = strncmp(text, "\xe2\x88\x92", 3) == 0;
        plain[count++] = (char)(minus ? '-' : *text == ',' ? '.' : *text);
        text += minus ? 2 : 0;
    }
    plain[count] = '\0';
    return *text == '\0';
}

static bool read_number(const char *text, double *value)
{
    char plain[NUMBER_BYTES];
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
    struct delimited *state = table->state;
    const struct record *record = &state->record;
    state->fields = record->count;
    for (size_t k = 0; k < record->count; k++) {
        const char *heading = record->field[k];
        int key = table_key_named(table, heading);
        if (key < 0 && all_known && strcmp(heading, "-") != 0)
            return FAIL(failure, "%s: --columns: there is no column \"%.40s\"; write - to skip one",
                        table->path, heading);
        if (key < 0 && *heading && !all_known)
            table_note_unknown(table, heading);
        if (key < 0)
            continue;
        if (table_has(table, (size_t)key))
            return FAIL(failure, "%s:%zu: columns %d and %zu both give %.*s; remove one",
                        table->path, line, table->field_of[key] + 1, k + 1, TABLE_NAME(table, key));
        table->field_of[key] = (int)k;
        state->needed_fields = k + 1;
    }
    return true;
}

/* The header is the line above the numbers that names the most columns. */
static bool find_header(struct table *table, struct failure *failure)
{
    struct delimited *state = table->state;
    const char *best = NULL, *line = state->file->cursor;
    size_t best_score = 0, best_number = 0;
    char best_separator = ',';
    bool in_data = false;
    for (size_t number = 1; *line && number <= MOST_TITLE_LINES && !in_data;
         number++, line = after_line(line)) {
        for (const char *separator = separators; *separator; separator++) {
            try_split(&state->record, line, *separator);
            size_t score = 0;
            for (size_t k = 0; k < state->record.count; k++)
                score += table_key_named(table, state->record.field[k]) >= 0;
            if (score > best_score ||
                (score == best_score && score > 0 && line != best && !is_comment(line))) {
                best = line;
                best_score = score;
                best_number = number;
                best_separator = *separator;
            }
            in_data |=
                best_score > 1 && !is_comment(line) && count_numbers(&state->record) >= best_score;
        }
    }
    if (!best)
        return FAIL(failure,
                    "%s:1: no header names a column that Carom knows; add one, or use --columns",
                    table->path);
    try_split(&state->record, best, best_separator);
    state->first_line = best_number + 1;
    return map_fields(table, best_number, false, failure);
}

/* Packing files often open with their count of discs. The rows that follow have decimals there. */
static uint64_t possible_count(struct record *record, const char *line)
{
    uint64_t count, next;
    const char *rest = after_line(line);
    while (*rest && !is_row(rest))
        rest = after_line(rest);
    if (!parse_whole(record->field[0], &count) || !*rest)
        return 0;
    try_split(record, rest, record->separator);
    return record->count > 0 && !parse_whole(record->field[0], &next) ? count : 0;
}

/* Without a header, the rows start at the first line that holds a number for each named column,
 * or nearly: a row with one bad value must be refused, not taken for a title. */
static bool find_first_row(struct table *table, const char *columns, struct failure *failure)
{
    struct delimited *state = table->state;
    char names[512] = "";
    append(names, sizeof names, "%.500s\n", columns);
    try_split(&state->record, names, ',');
    if (!map_fields(table, 1, true, failure))
        return false;
    const char *line = state->file->cursor;
    size_t numeric = 0;
    for (size_t number = 1; *line && number <= MOST_TITLE_LINES;
         number++, line = after_line(line)) {
        for (const char *separator = separators; *separator && !is_comment(line); separator++) {
            try_split(&state->record, line, *separator);
            if (state->record.count > 1 && count_numbers(&state->record) == state->record.count)
                numeric = number;
            if (state->record.count == 0 || state->record.count < state->needed_fields ||
                state->record.count > state->fields + 1 ||
                2 * count_numbers(&state->record) < state->fields ||
                (state->record.count > state->fields && *state->record.field[state->fields]))
                continue;
            state->first_line = number;
            state->stated_rows = possible_count(&state->record, line);
            return true;
        }
        table->numbers_in_title = numeric;
    }
    return FAIL(
        failure,
        "%s: no line holds the %zu numbers that --columns names; write - for each column to skip",
        table->path, state->fields);
}

static bool count_rows(struct table *table, struct failure *failure)
{
    struct delimited *state = table->state;
    struct text_file *file = state->file;
    for (const char *line; (line = text_next_line(file));) {
        table->most_rows += file->line > state->first_line && is_row(line);
        if (table->most_rows > CAROM_MAX_ROWS || file->line > UINT32_MAX)
            return FAIL(failure, "%s:%zu: the table goes past the limit of %zu rows", table->path,
                        file->line - 1, CAROM_MAX_ROWS);
    }
    if (state->stated_rows > 0 && state->stated_rows + 1 == table->most_rows)
        state->first_line++;
    if (!text_check(file, failure) || !text_rewind(file, failure))
        return false;
    while (file->line < state->first_line && text_next_line(file))
        continue;
    return true;
}

static bool check_width(const struct table *table, struct failure *failure)
{
    const struct delimited *state = table->state;
    const struct record *record = &state->record;
    size_t count = record->count;
    while (count > state->fields && !*record->field[count - 1])
        count--;
    /* With blanks for separators, a missing value would shift the rest unseen. */
    size_t least = record->separator == ' ' ? state->fields : state->needed_fields;
    if (count >= least && count <= state->fields)
        return true;
    return FAIL(failure, "%s:%zu: the row has %zu fields, but the table has %zu columns",
                table->path, table->line, count, state->fields);
}

static bool check_decimal_mark(const struct delimited *state, struct failure *failure)
{
    /* Semicolons are what spreadsheets use where the comma is the decimal mark. */
    return !state->doubtful_line || state->comma_line ||
           (state->record.separator == ';' && !state->point_line) ||
           FAIL(failure, "%s", state->doubt.text);
}

static enum row_status next_row(struct table *table, struct failure *failure)
{
    struct delimited *state = table->state;
    struct text_file *file = state->file;
    while (*text_look_ahead(file, RECORD_REACH)) {
        table->line = file->line;
        if (!is_row(file->cursor)) {
            text_next_line(file);
            continue;
        }
        const char *fault = record_read(&state->record, &file->cursor, &file->line);
        if (fault) {
            failure_write(failure, "%s:%zu: %s (column %zu)", table->path, table->line, fault,
                          state->record.count + 1);
            return ROW_FAILED;
        }
        if (!record_is_blank(&state->record))
            return check_width(table, failure) ? ROW_READ : ROW_FAILED;
    }
    return text_check(file, failure) && check_decimal_mark(state, failure) ? ROW_END : ROW_FAILED;
}

static const char *cell_text(const struct table *table, int field)
{
    const struct delimited *state = table->state;
    return state->record.field[field];
}

static bool may_be_thousands(const char *text, const char *comma)
{
    text += *text == '-' || *text == '+';
    return *text != '0' && comma > text && comma - text <= 3 && strlen(comma) == 4 &&
           strspn(comma + 1, "0123456789") == 3;
}

static bool cell_number(struct table *table, size_t key, double *value, struct failure *failure)
{
    struct delimited *state = table->state;
    const char *text = table_text(table, key), *mark = strpbrk(text, ".,");
    if (!read_number(text, value))
        return table_refuse(table, key, "it must be a number", failure);
    if (!mark)
        return true;
    size_t *first = *mark == '.'                   ? &state->point_line
                    : may_be_thousands(text, mark) ? &state->doubtful_line
                                                   : &state->comma_line;
    if (*first == 0 && first == &state->doubtful_line)
        table_refuse(
            table, key,
            "the comma may mark decimals or thousands, so write it with a point, or without",
            &state->doubt);
    if (*first == 0)
        *first = table->line;
    if (state->point_line && state->comma_line)
        return table_refuse(
            table, key, "the file mixes decimal points and commas; use one or the other", failure);
    return true;
}

static void release(struct table *table)
{
    struct delimited *state = table->state;
    text_close(&state->own_file);
    free(state);
}

bool csv_open(struct table *table, struct text_file *file, const char *columns,
              struct failure *failure)
{
    static const struct table_format format = {next_row, cell_text, cell_number, release, true};
    struct delimited *state = calloc(1, sizeof *state);
    table_begin(table, &format, state);
    if (!state)
        return FAIL(failure, "%s: out of memory", table->path);
    state->file = file ? file : &state->own_file;
    if (!file && !text_open(state->file, table->path, failure))
        return false;
    /* A file that is damaged or not text is the likelier cause of a missing header. */
    const bool found =
        columns ? find_first_row(table, columns, failure) : find_header(table, failure);
    return text_check(state->file, failure) && found && count_rows(table, failure);
}
