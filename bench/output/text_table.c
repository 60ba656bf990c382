#include "text_table.h"

#include <stdbool.h>

enum { MOST_COLUMNS = 32 };
enum part { ROW, CELL, NOTE };

/* Text holds no control codes, so a newline can begin each of its lines, and a tab each cell. */
struct text_table {
    int indent;
    char **headings;
    GString *text;
    size_t cells;             /* in the last row */
    int widths[MOST_COLUMNS]; /* of the cells */
};

/* In characters, since a byte that continues one takes no room. */
static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

struct text_table *text_table_new(int indent, const char *headings)
{
    struct text_table *table = g_new(struct text_table, 1);
    *table = (struct text_table){
        indent, g_strsplit(headings, "|", MOST_COLUMNS), g_string_new(""), 0, {0}};
    for (char **heading = table->headings; *heading; heading++)
        g_string_append_printf(table->text, "\t%s", *heading + (**heading == '>'));
    return table;
}

G_GNUC_PRINTF(3, 0)
static void add(struct text_table *table, enum part part, const char *format, va_list values)
{
    g_autofree char *text = g_strdup_vprintf(format, values);
    g_string_append(table->text, part == NOTE ? "\n" : part == ROW ? "\n\t" : "\t");
    const size_t start = table->text->len;
    for (const char *at = text; *at; at++)
        g_string_append_printf(table->text, g_ascii_iscntrl(*at) ? "\\u%04x" : "%c", *at);
    if (part == NOTE)
        return;
    const size_t column = part == ROW ? 0 : table->cells;
    g_assert(column < g_strv_length(table->headings));
    table->widths[column] = MAX(table->widths[column], width_of(table->text->str + start));
    table->cells = column + 1;
}

void text_table_row(struct text_table *table, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(table, ROW, format, values);
    va_end(values);
}

void text_table_cell(struct text_table *table, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(table, CELL, format, values);
    va_end(values);
}

void text_table_note(struct text_table *table, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(table, NOTE, format, values);
    va_end(values);
}

static void print_row(const struct text_table *table, const char *line, FILE *stream)
{
    g_auto(GStrv) cells = g_strsplit(line, "\t", 0);
    g_autoptr(GString) row = g_string_new("");
    for (size_t k = 0; cells[k]; k++) {
        const bool to_the_right = *table->headings[k] == '>';
        const int width = MAX(table->widths[k], width_of(table->headings[k] + to_the_right)),
                  room = width - width_of(cells[k]), before = to_the_right ? room : 0;
        if (table->widths[k] > 0)
            g_string_append_printf(row, "%*s%s%*s", before, "", cells[k], room - before + 2, "");
    }
    if (*g_strchomp(row->str))
        fprintf(stream, "%*s%s\n", table->indent, "", row->str);
}

void text_table_print(struct text_table *table, FILE *stream)
{
    g_auto(GStrv) lines = g_strsplit(table->text->str, "\n", 0);
    for (char **line = lines; *line; line++) {
        if (**line == '\t')
            print_row(table, *line + 1, stream);
        else
            fprintf(stream, "%*s%s\n", table->indent, "", *line);
    }
    g_strfreev(table->headings);
    g_string_free(table->text, true);
    g_free(table);
}
