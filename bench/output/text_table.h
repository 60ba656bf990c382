/* A table for a terminal, whose columns are as wide as their cells. Control codes in a cell are
 * spelled out, and a column that is empty below its heading is left out. */
#ifndef CAROM_BENCH_OUTPUT_TEXT_TABLE_H
#define CAROM_BENCH_OUTPUT_TEXT_TABLE_H

#include <glib.h>
#include <stdio.h>

struct text_table;

/* The headings have `|` between them, and one that begins with `>` aligns its column to the right:
 * "Set|>Contacts|Remark". If all are empty, as in "|>", there is no line of headings. */
struct text_table *text_table_new(int indent, const char *headings);

/* Starts a row with its first cell. The row may end before the last column. */
G_GNUC_PRINTF(2, 3) void text_table_row(struct text_table *table, const char *format, ...);
G_GNUC_PRINTF(2, 3) void text_table_cell(struct text_table *table, const char *format, ...);

/* A line between rows, which does not widen any column. */
G_GNUC_PRINTF(2, 3) void text_table_note(struct text_table *table, const char *format, ...);

/* Prints it and lets it go. */
void text_table_print(struct text_table *table, FILE *stream);

#endif
