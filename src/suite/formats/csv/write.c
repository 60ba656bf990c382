#include "csv.h"

#include "suite/formats/text/record.h"
#include "suite/util/progress.h"

bool csv_can_hold(const struct output_table *table, const char *path, struct failure *failure)
{
    if (table->count > MOST_FIELDS)
        return FAIL(failure, "cannot write %s: it would have %zu columns, and the limit is %d",
                    path, table->count, MOST_FIELDS);
    const bool has_text = table->set->id || table->columns[table->count - 1].kind == OUTPUT_USER;
    for (size_t row = 0; has_text && row < table->rows; row++) {
        char buffer[WHOLE_BYTES];
        size_t bytes = 0;
        for (const struct output_column *column = table->columns;
             column < table->columns + table->count; column++)
            bytes += column->kind == OUTPUT_REALS
                         ? DECIMAL_BYTES
                         : strlen(output_table_text(table, column, row, buffer)) + sizeof "'";
        if (bytes > MOST_RECORD_BYTES)
            return FAIL(failure, "cannot write %s: row %zu would be past the limit of 64 KiB", path,
                        row);
    }
    return true;
}

/* `unit` may be "". */
static void write_text(FILE *stream, const char *text, const char *unit, bool is_id)
{
    const bool quoted = strpbrk(text, ",\"\n\r") || strpbrk(unit, ",\"\n\r");
    const char *const pieces[] = {needs_guard(text, is_id) ? "'" : "", text, " (", unit, ")"};
    if (quoted)
        fputc('"', stream);
    for (size_t k = 0; k < (*unit ? COUNT_OF(pieces) : 2); k++) {
        for (const char *c = pieces[k]; *c; c++) {
            if (*c == '"')
                fputc_unlocked('"', stream);
            fputc_unlocked(*c, stream);
        }
    }
    if (quoted)
        fputc('"', stream);
}

static void write_cell(FILE *stream, const struct output_table *table,
                       const struct output_column *column, size_t row)
{
    char buffer[WHOLE_BYTES], digits[DECIMAL_BYTES];
    /* Empty cells show a row's kind at a glance, and every release reads them so. */
    if (column->only_of && column->only_of != set_kind(table->set, row))
        return;
    if (column->kind != OUTPUT_REALS)
        write_text(stream, output_table_text(table, column, row, buffer), "",
                   column->kind == OUTPUT_IDS || column->kind == OUTPUT_INTEGERS);
    else if (column->type == CELLS_FLOAT)
        fprintf(stream, "%.9g", ((const float *)column->values)[row]);
    else
        fputs(shortest_decimal(((const double *)column->values)[row], false, digits), stream);
}

void csv_write(FILE *stream, const struct output_table *table, const char *doing,
               const struct user_data *source)
{
    const struct text_buffer comments = source ? source->comments : (struct text_buffer){.size = 0};
    /* A reader looks only so far for the header, so further comments follow the rows. */
    size_t written = 0;
    for (size_t lines = 1; written < comments.size && lines < MOST_TITLE_LINES; written++) {
        fputc(comments.text[written], stream);
        lines += comments.text[written] == '\n';
    }
    for (size_t k = 0; k < table->count; k++) {
        const struct output_column *column = &table->columns[k];
        const bool has_unit =
            column->kind == OUTPUT_USER || (source && table->set->has_units_in_headings);
        write_text(stream, column->name, has_unit ? column->unit : "", false);
        fputc(k + 1 < table->count ? ',' : '\n', stream);
    }
    for (size_t row = 0; row < table->rows && !ferror(stream); row++) {
        progress_row(doing, row, table->rows);
        for (size_t k = 0; k < table->count; k++) {
            write_cell(stream, table, &table->columns[k], row);
            fputc_unlocked(k + 1 < table->count ? ',' : '\n', stream);
        }
    }
    if (written < comments.size)
        fwrite(comments.text + written, 1, comments.size - written, stream);
}
