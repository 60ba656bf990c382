/* Tables as people save them. One pass counts the rows, and one reads them. */
#include "csv.h"

#include "layout.h"
#include "number.h"

#include <ctype.h>
#include <sys/stat.h>

/* A record may run over several lines, and its quotes are doubled in the file. */
enum { RECORD_REACH = 3 * MOST_RECORD_BYTES };

/* What one pass over the rows has seen. Each line is the first of its kind, or 0. */
struct pass {
    size_t rows;
    bool has_points, has_commas; /* as decimal marks; "1,234" proves nothing */
    struct failure doubt;        /* about the first such number */
    size_t row_comment_line, row_comments;
    size_t closing_line; /* of text that is no row, which only the end of the file can excuse */
    bool closing_has_words;
};

struct csv {
    struct text_file *file, own_file;
    struct layout layout;
    size_t title_bytes; /* of the table's comments */
    bool is_counted;
    char group_mark;
    struct pass pass;
};

static void note_comment(struct csv *csv, const char *line, size_t number)
{
    if (has_shape_of_row(&csv->layout, line) && csv->pass.row_comments++ == 0)
        csv->pass.row_comment_line = number;
}

/* With blanks for separators, or names for rows, a missing value would shift the rest unseen. */
static bool has_width(const struct layout *layout)
{
    const size_t count = width_of_row(layout), fields = layout->table->field_count;
    return count <= fields &&
           count >= (layout->record.separator == ' ' || layout->row_names ? fields
                                                                          : layout->needed_fields);
}

/* Such as "}" or "End of data": it has no number, and not the table's width, though a spreadsheet
 * may pad it with empty cells. */
static bool could_close_table(const struct layout *layout)
{
    const struct record *record = &layout->record;
    bool is_one_cell = layout->needed_fields > 1 && *record->field[0] != '#';
    for (size_t k = 1; is_one_cell && k < record->count; k++)
        is_one_cell = !*record->field[k];
    return (is_one_cell || !has_width(layout)) && count_numbers(record) == 0;
}

static bool check_row(const struct table *table, struct csv *csv)
{
    const struct layout *layout = &csv->layout;
    const size_t fields = table->field_count;
    uint64_t name;
    csv->pass.rows++;
    if (csv->pass.closing_line)
        return FAIL_AT(&table->reading->fault, table->path, csv->pass.closing_line,
                       "the line holds no numbers, but rows follow it; if it is a comment, start "
                       "it with #");
    if (layout->row_names == ROW_NAMES_FROM_1 &&
        (!has_width(layout) || !parse_whole(layout->record.field[0], &name) ||
         name != csv->pass.rows))
        return FAIL_ROW(table,
                        "the first row has %zu fields, but the table has %zu columns, and the "
                        "first field does not count the rows; give every column a heading",
                        fields, fields - 1);
    return has_width(layout) ||
           FAIL_ROW(table, "the row has %zu fields, but the table has %zu columns",
                    width_of_row(layout), fields);
}

/* False for a line that is passed over. */
static bool read_line(struct table *table, struct csv *csv)
{
    struct record *record = &csv->layout.record;
    struct pass *pass = &csv->pass;
    const char *line = csv->file->cursor;
    table->line = csv->file->line;
    if (!is_row(line)) {
        if (is_comment(line)) {
            note_comment(csv, line, table->line);
            table_keep_comment(table, line);
        }
        text_next_line(csv->file);
        return false;
    }
    const char *fault = record_read(record, &csv->file->cursor, &csv->file->line);
    if (fault)
        return FAIL_ROW(table, "%s (column %zu)", fault, record->count + 1);
    if (record_is_blank(record))
        return false;
    if (pass->rows == 0 || !could_close_table(&csv->layout))
        return check_row(table, csv);
    table_keep_comment(table, line);
    pass->closing_line = pass->closing_line ? pass->closing_line : table->line;
    for (; *line != '\n'; line++)
        pass->closing_has_words |= isalnum((unsigned char)*line) || (unsigned char)*line > 127;
    return false;
}

static bool next_row(struct table *table)
{
    struct csv *csv = table->state;
    struct failure *fault = &table->reading->fault;
    while (!has_failed(fault) && *text_look_ahead(csv->file, RECORD_REACH))
        if (read_line(table, csv))
            return true;
    /* Semicolons are what spreadsheets use where the comma is the decimal mark. */
    if (text_check(csv->file, fault) && has_failed(&csv->pass.doubt) && !csv->pass.has_commas &&
        (csv->layout.record.separator != ';' || csv->pass.has_points))
        failure_note(fault, NULL, NO_LINE, "%s", csv->pass.doubt.text);
    return false;
}

static const char *cell_text(const struct table *table, int field)
{
    const struct record *record = &((const struct csv *)table->state)->layout.record;
    return (size_t)field < record->count ? record->field[field] : "";
}

/* A cell may repeat the unit of its heading, as a spreadsheet shows it. */
static bool parse_before_unit(const struct table *table, size_t key, struct number *number)
{
    const struct csv *csv = table->state;
    const char *text = table_text(table, key), *unit = text + strspn(text, "0123456789+-.,eE ");
    g_autofree char *digits = g_strchomp(g_strndup(text, (size_t)(unit - text)));
    if (!number_parse(digits, csv->group_mark, number) ||
        !is_unit_of(unit, table->keys[key].quantity))
        return false;
    if (strcmp(unit, table->unit[key]) != 0)
        table_refuse(table, key, "a column has one unit, and its heading must give it");
    return true;
}

static double cell_number(struct table *table, size_t key)
{
    struct csv *csv = table->state;
    struct pass *pass = &csv->pass;
    struct number number;
    if (!number_parse(table_text(table, key), csv->group_mark, &number) &&
        !parse_before_unit(table, key, &number))
        return table_refuse(table, key, "it must be a number");
    if (number.is_doubtful)
        failure_note(&pass->doubt, table->path, table->line,
                     "%s is %.60s; the comma may mark decimals or thousands, so write it with a "
                     "point, or without (column %d)",
                     key_name(table, key), table_text(table, key), table->field_of[key] + 1);
    pass->has_points |= number.decimal_mark == '.';
    pass->has_commas |= number.decimal_mark == ',' && !number.is_doubtful;
    return pass->has_points && pass->has_commas
               ? table_refuse(table, key,
                              "the file mixes decimal points and commas; use one or the other")
               : number.value;
}

static void rewind_rows(struct table *table, struct csv *csv)
{
    text_rewind(csv->file);
    csv->pass = (struct pass){.rows = 0};
    table->reading->set->user_data[table->part].comments.size = csv->title_bytes;
    for (const char *line;
         csv->file->line < csv->layout.first_line && (line = text_next_line(csv->file));)
        if (is_comment(line))
            note_comment(csv, line, csv->file->line - 1);
}

/* Returns whether any may group the digits of a number. */
static bool count_rows(struct table *table, struct csv *csv)
{
    struct layout *layout = &csv->layout;
    struct text_file *file = csv->file;
    size_t with_digits = 0;
    bool has_groups = false;
    for (const char *line; (line = text_next_line(file));) {
        if (file->line > layout->first_line && is_row(line)) {
            table->most_rows++;
            with_digits += layout->stated_rows && line[strcspn(line, "0123456789\n")] != '\n';
            has_groups = has_groups || may_group_thousands(line, layout->record.separator);
        }
        if (table->most_rows > CAROM_MAX_ROWS || file->line > UINT32_MAX)
            return FAIL_AT(&table->reading->fault, table->path, file->line - 1,
                           "the table goes past the limit of %zu rows", CAROM_MAX_ROWS);
    }
    if (layout->stated_rows > 0 && layout->stated_rows + 1 == with_digits)
        layout->first_line++;
    return text_check(file, &table->reading->fault) && has_groups;
}

/* One 1.200,5 anywhere shows that 1.200 is a whole number. Faults are left to the last pass. */
static void find_group_mark(struct table *table, struct csv *csv)
{
    rewind_rows(table, csv);
    while (!csv->group_mark && table_next(table)) {
        for (size_t key = 0; key < table->key_count; key++) {
            struct number number;
            if (table_has_numbers(table, key) && table->keys[key].use == KEY_IS_STORED &&
                number_parse(table_text(table, key), 0, &number) && number.group_mark > ' ')
                csv->group_mark = number.group_mark;
        }
    }
    *table->reading->fault.text = '\0';
}

static void start_rows(struct table *table)
{
    struct csv *csv = table->state;
    if (!csv->is_counted && count_rows(table, csv))
        find_group_mark(table, csv);
    csv->is_counted = true;
    rewind_rows(table, csv);
}

/* It tells of lines that may have been taken for what they are not. */
static void close_table(struct table *table)
{
    struct csv *csv = table->state;
    const struct pass *pass = &csv->pass;
    char more[64] = "";
    if (csv->layout.numbers_in_title)
        WARN_AT(table->reading, table->path, csv->layout.numbers_in_title,
                "this line is taken for a title, for it does not fit --columns");
    if (csv->layout.row_names == ROW_NAMES_FROM_1)
        WARN_TABLE(table, "the first field has no heading, and is taken for the names of the rows");
    if (pass->row_comments > 1)
        append(more, sizeof more, ", as are %zu more", pass->row_comments - 1);
    if (pass->row_comments)
        WARN_AT(table->reading, table->path, pass->row_comment_line,
                "this line has the shape of a row, but is taken for a comment%s; put an id that "
                "starts with # in quotes",
                more);
    if (pass->closing_has_words)
        WARN_AT(table->reading, table->path, pass->closing_line,
                "the text from this line on holds no numbers, and is not taken for rows");
    text_close(&csv->own_file);
    g_free(csv);
}

void csv_open(struct table *table, const char *path, struct text_file *file)
{
    static const struct table_format format = {start_rows,  next_row, cell_text, cell_number,
                                               close_table, true,     true};
    struct user_data *data = &table->reading->set->user_data[table->part];
    struct csv *csv = g_new0(struct csv, 1);
    struct stat status;
    table_begin(table, &format, csv, g_strdup(path));
    csv->layout.table = table;
    csv->file = file ? file : &csv->own_file;
    if (!file && !text_open(csv->file, table->path, &table->reading->fault))
        return;
    layout_find(&csv->layout, csv->file->cursor);
    text_check(csv->file, &table->reading->fault);
    csv->title_bytes = data->comments.size;
    if (stat(path, &status) == 0) {
        data->device = status.st_dev;
        data->inode = status.st_ino;
    }
}
