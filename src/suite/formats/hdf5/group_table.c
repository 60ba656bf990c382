#include "group_table.h"

#include "column.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 1000, NAME_BYTES = 1024 };

struct link {
    char *name;
    bool is_hard;
};

/* A field is a link in the group. Only some are opened as columns. */
struct group_table {
    size_t count, rows, next_row;
    bool is_verified;
    struct link *links;
    char **headings;
    struct column *columns;
    char text[DECIMAL_BYTES];
};

static enum row_status next_row(struct table *table, struct failure *failure)
{
    struct group_table *state = table->state;
    /* Not before now, so that a table that is too large is refused at once. */
    for (size_t k = 0; !state->is_verified && k < state->count; k++) {
        progress_show("checking", k, state->count);
        if (state->columns[k].block && !column_verify(&state->columns[k], failure))
            return ROW_FAILED;
    }
    state->is_verified = true;
    if (state->next_row == state->rows)
        return ROW_END;
    table->line = state->next_row++;
    progress_row("reading", table->line, state->rows);
    for (size_t k = 0; table->line % BLOCK_ROWS == 0 && k < state->count; k++)
        if (state->columns[k].block && !column_load(&state->columns[k], table->line, failure))
            return ROW_FAILED;
    return ROW_READ;
}

static const char *cell_text(const struct table *table, int field)
{
    struct group_table *state = table->state;
    const struct column *column = &state->columns[field];
    const void *cell = (const char *)column->block + table->line % BLOCK_ROWS * column->width;
    switch (column->kind) {
    case CELL_WHOLE:
        return id_of_whole(*(const int64_t *)cell, state->text);
    case CELL_UNSIGNED:
        snprintf(state->text, sizeof state->text, "%" PRIu64, *(const uint64_t *)cell);
        return state->text;
    case CELL_FIXED_TEXT:
        return cell;
    case CELL_FREE_TEXT:
        return *(char *const *)cell ? *(char *const *)cell : "";
    default:
        return real_text(*(const double *)cell, column->is_single, state->text);
    }
}

static bool cell_number(struct table *table, size_t key, double *value, struct failure *failure)
{
    const struct group_table *state = table->state;
    const struct column *column = &state->columns[table->field_of[key]];
    const size_t at = table->line % BLOCK_ROWS;
    *value = column->kind == CELL_REAL       ? ((const double *)column->block)[at]
             : column->kind == CELL_WHOLE    ? (double)((const int64_t *)column->block)[at]
             : column->kind == CELL_UNSIGNED ? (double)((const uint64_t *)column->block)[at]
                                             : NAN;
    return !isnan(*value) || table_refuse(table, key, "it must be a number", failure);
}

static bool rewind_rows(struct table *table, struct failure *failure)
{
    (void)failure;
    ((struct group_table *)table->state)->next_row = 0;
    return true;
}

static void release(struct table *table)
{
    struct group_table *state = table->state;
    for (size_t k = 0; k < state->count; k++) {
        if (state->columns)
            column_close(&state->columns[k]);
        free(state->links[k].name);
        free(state->headings[k]);
    }
    free(state->columns);
    free(state->links);
    free(state->headings);
    free(state);
}

/* 1 stops the listing, for want of memory. */
static herr_t list_link(hid_t group, const char *name, const H5L_info_t *link, void *data)
{
    struct group_table *state = data;
    const bool is_hard = link->type == H5L_TYPE_HARD;
    char heading[NAME_BYTES] = "";
    if (is_hard)
        read_text_attribute(group, name, NAME_ATTRIBUTE, heading, sizeof heading);
    struct link *links = realloc(state->links, (state->count + 1) * sizeof *links);
    state->links = links ? links : state->links;
    char **headings = realloc(state->headings, (state->count + 1) * sizeof *headings);
    state->headings = headings ? headings : state->headings;
    if (!links || !headings)
        return 1;
    links[state->count] = (struct link){strdup(name), is_hard};
    headings[state->count++] = strdup(*heading ? heading : name);
    return !links[state->count - 1].name || !headings[state->count - 1];
}

static bool open_column(struct table *table, hid_t group, int field, const struct column **first,
                        struct failure *failure)
{
    struct group_table *state = table->state;
    struct column *column = &state->columns[field];
    const char *name = state->links[field].name;
    char unit[UNIT_BYTES] = "";
    if (!state->links[field].is_hard)
        return FAIL(failure, "%s/%s: it is a link; store the column itself", table->path, name);
    if (!column_open(column, group, table->path, name, failure))
        return false;
    *first = *first ? *first : column;
    read_text_attribute(group, name, "unit", unit, sizeof unit);
    read_text_attribute(group, name, UNIT_ATTRIBUTE, unit, sizeof unit);
    table_set_unit(table, field, unit);
    return column->rows == (*first)->rows ||
           FAIL(failure, "%s: it has %zu rows, but %s has %zu", column->place, column->rows,
                strrchr((*first)->place, '/') + 1, (*first)->rows);
}

/* What is not a column of this table cannot be carried along, but does not stop the reading. */
static void open_extras(struct table *table, hid_t group, const struct column *first)
{
    struct group_table *state = table->state;
    for (size_t k = 0; k < table->extra_count;) {
        struct extra_column *extra = &table->extras[k];
        struct column *column = &state->columns[extra->field];
        struct failure unused;
        if (extra->key >= 0 ||
            (k < MOST_COLUMNS && open_column(table, group, extra->field, &first, &unused))) {
            extra->type = column->kind >= CELL_FIXED_TEXT ? CELLS_TEXT
                          : column->kind != CELL_REAL     ? CELLS_UNTYPED
                          : column->is_single             ? CELLS_FLOAT
                                                          : CELLS_DOUBLE;
            k++;
            continue;
        }
        column_close(column);
        *column = (struct column){.block = NULL};
        table_drop_column(table, extra->name);
        table_remove_extra(table, k);
    }
}

static bool open_columns(struct table *table, hid_t group, struct failure *failure)
{
    struct group_table *state = table->state;
    const struct column *first = NULL;
    const herr_t stop = H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, list_link, state);
    if (stop < 0)
        return hdf5_refuse(table->path, failure);
    if (stop > 0 || !(state->columns = calloc(state->count + 1, sizeof *state->columns)))
        return FAIL(failure, "%s: out of memory", table->path);
    if (!table_map_headings(table, (const char *const *)state->headings, state->count, 0, failure))
        return false;
    for (size_t key = 0; key < table->key_count; key++)
        if (table_has(table, key) &&
            !open_column(table, group, table->field_of[key], &first, failure))
            return false;
    if (!first)
        return FAIL(failure, "%s: it has no column that Carom knows", table->path);
    table->most_rows = state->rows = first->rows;
    open_extras(table, group, first);
    return true;
}

bool hdf5_open_table(struct table *table, hid_t file, const char *name, struct failure *failure)
{
    static const struct table_format format = {next_row,    cell_text, cell_number,
                                               rewind_rows, release,   false};
    H5L_info_t link;
    table_begin(table, &format, calloc(1, sizeof(struct group_table)));
    if (!table->state)
        return FAIL(failure, "%s: out of memory", table->path);
    if (H5Lget_info(file, name, &link, H5P_DEFAULT) >= 0 && link.type != H5L_TYPE_HARD)
        return FAIL(failure, "%s: it is a link; store the table itself", table->path);
    const hid_t group = H5Gopen2(file, name, H5P_DEFAULT);
    const bool good =
        group >= 0 ? open_columns(table, group, failure) : hdf5_refuse(table->path, failure);
    hdf5_close(group);
    return good;
}
