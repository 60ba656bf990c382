#include "text_table.h"

#include <stdbool.h>

struct column {
    char *heading;
    bool to_the_right;
    int width; /* of its cells */
};

struct line {
    GPtrArray *cells;
    bool is_note;
};

struct text_table {
    int indent;
    GArray *columns, *lines;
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
    *table = (struct text_table){indent, g_array_new(false, false, sizeof(struct column)),
                                 g_array_new(false, false, sizeof(struct line))};
    char **names = g_strsplit(headings, "|", 0);
    for (char **name = names; *name; name++) {
        const bool to_the_right = **name == '>';
        const struct column column = {g_strdup(*name + to_the_right), to_the_right, 0};
        g_array_append_val(table->columns, column);
    }
    g_strfreev(names);
    return table;
}

static void start_line(struct text_table *table, bool is_note)
{
    const struct line line = {g_ptr_array_new_with_free_func(g_free), is_note};
    g_array_append_val(table->lines, line);
}

G_GNUC_PRINTF(2, 0) static void add(struct text_table *table, const char *format, va_list values)
{
    char *text = g_strdup_vprintf(format, values);
    GString *cell = g_string_new("");
    for (const char *at = text; *at; at++)
        g_string_append_printf(cell, g_ascii_iscntrl(*at) ? "\\u%04x" : "%c", *at);
    g_free(text);
    const struct line *line = &g_array_index(table->lines, struct line, table->lines->len - 1);
    g_assert(line->cells->len < table->columns->len);
    struct column *column = &g_array_index(table->columns, struct column, line->cells->len);
    if (!line->is_note)
        column->width = MAX(column->width, width_of(cell->str));
    g_ptr_array_add(line->cells, g_string_free(cell, false));
}

void text_table_row(struct text_table *table, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    start_line(table, false);
    add(table, format, values);
    va_end(values);
}

void text_table_cell(struct text_table *table, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add(table, format, values);
    va_end(values);
}

void text_table_skip(struct text_table *table)
{
    text_table_cell(table, "%s", "");
}

void text_table_note(struct text_table *table, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    start_line(table, true);
    add(table, format, values);
    va_end(values);
}

/* Null cells stand for the headings. */
static void print_row(const struct text_table *table, const GPtrArray *cells, FILE *stream)
{
    GString *row = g_string_new("");
    for (guint k = 0; k < (cells ? cells->len : table->columns->len); k++) {
        const struct column *column = &g_array_index(table->columns, struct column, k);
        const char *text = cells ? cells->pdata[k] : column->heading;
        const int room = MAX(column->width, width_of(column->heading)) - width_of(text),
                  before = column->to_the_right ? room : 0;
        if (column->width > 0)
            g_string_append_printf(row, "%*s%s%*s", before, "", text, room - before + 2, "");
    }
    if (*g_strchomp(row->str))
        fprintf(stream, "%*s%s\n", table->indent, "", row->str);
    g_string_free(row, true);
}

void text_table_print(struct text_table *table, FILE *stream)
{
    print_row(table, NULL, stream);
    for (guint k = 0; k < table->lines->len; k++) {
        const struct line *line = &g_array_index(table->lines, struct line, k);
        if (line->is_note)
            fprintf(stream, "%*s%s\n", table->indent, "", (const char *)line->cells->pdata[0]);
        else
            print_row(table, line->cells, stream);
        g_ptr_array_unref(line->cells);
    }
    for (guint k = 0; k < table->columns->len; k++)
        g_free(g_array_index(table->columns, struct column, k).heading);
    g_array_unref(table->columns);
    g_array_unref(table->lines);
    g_free(table);
}
