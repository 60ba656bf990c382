/* A group of an HDF5 file as a table. */
#include "common.h"

#include "suite/util/progress.h"

#include <inttypes.h>

enum { MOST_COLUMNS = 1000, NAME_BYTES = 1024 };

/* A field is a link in the group. Only some are opened as columns. */
struct group_table {
    size_t first, end, next_row; /* of the rows that are read */
    bool is_verified, is_whole;
    GPtrArray *names, *headings;
    struct column *columns;
    char text[DECIMAL_BYTES];
};

static void start_rows(struct table *table)
{
    struct group_table *state = table->state;
    state->next_row = state->first;
}

static bool next_row(struct table *table)
{
    struct group_table *state = table->state;
    /* Not before now, so that a table that is too large is refused at once. */
    for (size_t k = 0; !state->is_verified && k < table->field_count; k++) {
        progress_show("checking", k, table->field_count);
        if (state->columns[k].block)
            column_verify(&state->columns[k], state->is_whole ? NULL : table->reading, state->first,
                          state->end);
    }
    state->is_verified = true;
    if (state->next_row == state->end)
        return false;
    table->line = state->next_row++;
    progress_row("reading", table->line - state->first, state->end - state->first);
    const size_t in_block = table->line % BLOCK_ROWS;
    for (size_t k = 0; (in_block == 0 || table->line == state->first) && k < table->field_count;
         k++)
        if (state->columns[k].block)
            column_load(&state->columns[k], table->line - in_block);
    return true;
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
        return real_text(*(const double *)cell, column->cells == CELLS_FLOAT, state->text);
    }
}

static double cell_number(struct table *table, size_t key)
{
    const struct group_table *state = table->state;
    const struct column *column = &state->columns[table->field_of[key]];
    const size_t at = table->line % BLOCK_ROWS;
    const double value = column->kind == CELL_REAL    ? ((const double *)column->block)[at]
                         : column->kind == CELL_WHOLE ? (double)((const int64_t *)column->block)[at]
                         : column->kind == CELL_UNSIGNED
                             ? (double)((const uint64_t *)column->block)[at]
                             : NAN;
    return isnan(value) ? table_refuse(table, key, "it must be a number") : value;
}

static void close_table(struct table *table)
{
    struct group_table *state = table->state;
    for (size_t k = 0; k < table->field_count; k++)
        column_close(&state->columns[k]);
    g_ptr_array_unref(state->names);
    g_ptr_array_unref(state->headings);
    g_free(state->columns);
    g_free(state);
}

static herr_t list_link(hid_t group, const char *name, const H5L_info_t *link, void *data)
{
    struct group_table *state = data;
    char heading[NAME_BYTES] = "";
    if (link->type == H5L_TYPE_HARD)
        read_text_attribute(group, name, NAME_ATTRIBUTE, heading, sizeof heading);
    g_ptr_array_add(state->names, g_strdup(name));
    g_ptr_array_add(state->headings, g_strdup(*heading ? heading : name));
    return 0;
}

static bool is_link(hid_t group, const char *name)
{
    H5L_info_t link;
    return H5Lget_info(group, name, &link, H5P_DEFAULT) >= 0 && link.type != H5L_TYPE_HARD;
}

/* `first` is the column that gives the count of rows. */
static bool open_column(struct table *table, hid_t group, size_t field, size_t first)
{
    struct group_table *state = table->state;
    struct column *column = &state->columns[field];
    struct failure *fault = &table->reading->fault;
    const char *name = state->names->pdata[field];
    char unit[UNIT_BYTES] = "";
    if (is_link(group, name))
        return FAIL_AT(fault, NULL, NO_LINE, "%s/%s: it is a link; store the column itself",
                       table->path, name);
    if (!column_open(column, group, table->path, name, fault))
        return false;
    read_text_attribute(group, name, "unit", unit, sizeof unit);
    read_text_attribute(group, name, UNIT_ATTRIBUTE, unit, sizeof unit);
    table_set_unit(table, field, unit);
    table->fields[field].type = column->cells;
    return column->rows == state->columns[first].rows ||
           FAIL_AT(fault, column->place, NO_LINE, "it has %zu rows, but %s has %zu", column->rows,
                   table->fields[first].heading, state->columns[first].rows);
}

static bool choose_rows(struct table *table, size_t rows)
{
    struct group_table *state = table->state;
    struct slice *slice = table->reading->options->slice;
    table->most_rows = state->end = rows;
    state->is_whole = !slice || table->part > PART_CONTACTS;
    if (state->is_whole)
        return true;
    state->is_verified = table->reading->is_searching; /* which each rank does alone */
    const size_t ranks = (size_t)ranks_count(slice->ranks),
                 most = MIN(MOST_SLICED_ROWS, ranks * CAROM_MAX_ROWS);
    slice->rows[table->part] = rows;
    slice->run[table->part] = MAX((rows + ranks - 1) / ranks, 1);
    state->next_row = state->first = slice_start(table->reading, table->part);
    state->end = MIN(state->first + slice->run[table->part], rows);
    table->most_rows = state->end - state->first;
    return rows <= most ||
           FAIL_TABLE(table, "it has %zu rows; the limit on these ranks is %zu", rows, most);
}

static bool open_columns(struct table *table, hid_t group)
{
    struct group_table *state = table->state;
    int first = -1;
    state->columns = g_new0(struct column, state->names->len);
    table_map_headings(table, (const char *const *)state->headings->pdata, state->names->len);
    for (size_t key = 0; key < table->key_count; key++) {
        first = first < 0 ? table->field_of[key] : first;
        if (table_has(table, key) &&
            !open_column(table, group, (size_t)table->field_of[key], (size_t)first))
            return false;
    }
    if (first < 0)
        return FAIL_TABLE(table, "it has no column that Carom knows");
    if (!choose_rows(table, state->columns[first].rows))
        return false;
    /* What is not a column of this table cannot be carried along, but does not stop the reading. */
    for (size_t k = 0; k < table->field_count; k++) {
        if (table->fields[k].key >= 0 ||
            (k < MOST_COLUMNS && open_column(table, group, k, (size_t)first)))
            continue;
        column_close(&state->columns[k]);
        table->fields[k].is_carried = false;
        *table->reading->fault.text = '\0';
    }
    return true;
}

/* Before Carom had a compliance, a column of that name could only be the user's own. */
static bool open_older_contacts(struct table *table, hid_t group)
{
    const struct key compliance = table->keys[CONTACT_COMPLIANCE];
    table->keys[CONTACT_COMPLIANCE] = (struct key){.name = NULL};
    if (!open_columns(table, group))
        return false;
    const int field = table_find_carried(table, &compliance);
    if (field >= 0) {
        table->fields[field].is_unknown = false;
        WARN_TABLE(table,
                   "%.40s is taken for a column of your own, and does not act; to use it, "
                   "set " VERSION_ATTRIBUTE " to %d",
                   table->fields[field].heading, VERSION_OF_COMPLIANCE);
    }
    return true;
}

bool hdf5_open_table(struct table *table, const void *source)
{
    static const struct table_format format = {start_rows, next_row, cell_text, cell_number,
                                               .close = close_table};
    const struct hdf5_file *file = source;
    const char *name = set_parts[table->part]->name;
    struct failure *fault = &table->reading->fault;
    const htri_t exists = H5Lexists(file->id, name, H5P_DEFAULT);
    if (exists <= 0)
        return exists < 0 ? hdf5_refuse(file->path, fault)
                          : table->part == PART_BODIES &&
                                FAIL_AT(fault, file->path, NO_LINE,
                                        "this HDF5 file is not a set, for it has no group bodies");
    struct group_table *state = g_new0(struct group_table, 1);
    state->names = g_ptr_array_new_with_free_func(g_free);
    state->headings = g_ptr_array_new_with_free_func(g_free);
    table_begin(table, &format, state, g_strdup_printf("%.380s:/%s", file->path, name));
    if (is_link(file->id, name))
        return FAIL_TABLE(table, "it is a link; store the table itself");
    g_auto(hid_t) group = H5Gopen2(file->id, name, H5P_DEFAULT);
    if (group < 0 || H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, list_link, state) < 0)
        return hdf5_refuse(table->path, fault);
    return table->part == PART_CONTACTS && file->version < VERSION_OF_COMPLIANCE
               ? open_older_contacts(table, group)
               : open_columns(table, group);
}
