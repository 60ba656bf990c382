/* A group of an HDF5 file as a table. */
#include "column.h"

#include "suite/util/progress.h"
#include "suite/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct group_table {
    struct table *table;
    struct failure *failure;
    size_t count, next_row;
    struct column columns[MOST_KEYS];
    char text[32];
};

static enum row_status next_row(struct table *table, struct failure *failure)
{
    struct group_table *state = table->state;
    /* Not before now, so that a table that is too large is refused at once. */
    for (size_t k = 0; state->next_row == 0 && k < state->count; k++) {
        progress_show("checking", k, state->count);
        if (!column_verify(&state->columns[k], failure))
            return ROW_FAILED;
    }
    if (state->next_row == table->most_rows)
        return ROW_END;
    table->line = state->next_row++;
    progress_row("reading", table->line, table->most_rows);
    for (size_t k = 0; table->line % BLOCK_ROWS == 0 && k < state->count; k++)
        if (!column_load(&state->columns[k], table->line, failure))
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
    case CELL_FIXED_TEXT:
        return cell;
    case CELL_FREE_TEXT:
        return *(char *const *)cell ? *(char *const *)cell : "";
    default:
        snprintf(state->text, sizeof state->text, "%.16g", *(const double *)cell);
        return state->text;
    }
}

static bool cell_number(struct table *table, size_t key, double *value, struct failure *failure)
{
    const struct group_table *state = table->state;
    const struct column *column = &state->columns[table->field_of[key]];
    const size_t at = table->line % BLOCK_ROWS;
    *value = column->kind == CELL_REAL    ? ((const double *)column->block)[at]
             : column->kind == CELL_WHOLE ? (double)((const int64_t *)column->block)[at]
                                          : NAN;
    return !isnan(*value) || table_refuse(table, key, "it must be a number", failure);
}

static void release(struct table *table)
{
    struct group_table *state = table->state;
    for (size_t k = 0; k < state->count; k++)
        column_close(&state->columns[k]);
    free(state);
}

static bool add_column(struct table *table, hid_t group, const char *name, H5L_type_t link,
                       struct failure *failure)
{
    struct group_table *state = table->state;
    const int key = table_key_named(table, name);
    if (key < 0) {
        table_note_unknown(table, name);
        return true;
    }
    if (table_has(table, (size_t)key))
        return FAIL(failure, "%s: two columns give %.*s; remove one", table->path,
                    TABLE_NAME(table, key));
    if (link != H5L_TYPE_HARD)
        return FAIL(failure, "%s/%s: it is a link; store the column itself", table->path, name);
    struct column *column = &state->columns[table->field_of[key] = (int)state->count++];
    if (!column_open(column, group, table->path, name, failure))
        return false;
    table->most_rows = state->columns[0].rows;
    return column->rows == table->most_rows ||
           FAIL(failure, "%s: it has %zu rows, but %s has %zu", column->place, column->rows,
                strrchr(state->columns[0].place, '/') + 1, table->most_rows);
}

/* 1 stops the listing with the failure written. */
static herr_t visit(hid_t group, const char *name, const H5L_info_t *link, void *data)
{
    struct group_table *state = data;
    return !add_column(state->table, group, name, link->type, state->failure);
}

static bool open_group(struct table *table, hid_t file, const char *name, struct failure *failure)
{
    static const struct table_format format = {next_row, cell_text, cell_number, release, false};
    struct group_table *state = calloc(1, sizeof *state);
    H5L_info_t link;
    table_begin(table, &format, state);
    if (!state)
        return FAIL(failure, "%s: out of memory", table->path);
    state->table = table;
    state->failure = failure;
    if (H5Lget_info(file, name, &link, H5P_DEFAULT) >= 0 && link.type != H5L_TYPE_HARD)
        return FAIL(failure, "%s: it is a link; store the table itself", table->path);
    const herr_t stop = H5Literate_by_name(file, name, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, visit,
                                           state, H5P_DEFAULT);
    if (stop != 0)
        return stop < 0 && hdf5_refuse(table->path, failure);
    return state->count > 0 || FAIL(failure, "%s: it has no column that Carom knows", table->path);
}

static bool read_part(struct reading *reading, hid_t file, const char *path, size_t part,
                      struct failure *failure)
{
    const char *name = set_parts[part].name;
    const htri_t exists = H5Lexists(file, name, H5P_DEFAULT);
    if (exists < 0)
        return hdf5_refuse(path, failure);
    if (!exists)
        return part != PART_BODIES ||
               FAIL(failure, "%s: this HDF5 file is not a set, for it has no group bodies", path);
    char place[400] = "";
    append(place, sizeof place, "%.380s:/%s", path, name);
    struct table table = set_parts[part].describe(place);
    const bool good =
        open_group(&table, file, name, failure) && set_parts[part].read(reading, &table, failure);
    table_close(&table);
    return good;
}

static bool check_version(hid_t file, const char *path, struct failure *failure)
{
    double version;
    const htri_t exists = H5Aexists(file, VERSION_ATTRIBUTE);
    if (exists < 0)
        return hdf5_refuse(path, failure);
    if (!exists || !read_attribute(file, VERSION_ATTRIBUTE, &version) || !(version >= 1))
        return FAIL(failure,
                    "%s: this HDF5 file is not a set, for it has no attribute " VERSION_ATTRIBUTE
                    " that is a number from 1",
                    path);
    return version <= FORMAT_VERSION || FAIL(failure,
                                             "%s: the set has format version %g, and this carom "
                                             "reads up to %d; use a newer carom",
                                             path, version, FORMAT_VERSION);
}

bool read_hdf5(struct reading *reading, const char *path, struct failure *failure)
{
    hdf5_start();
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (file < 0)
        return hdf5_refuse(path, failure);
    reading->ids.literal = true;
    bool good = check_version(file, path, failure);
    for (size_t part = 0; good && part < SET_PARTS; part++)
        good = read_part(reading, file, path, part, failure);
    H5Fclose(file);
    return good;
}
