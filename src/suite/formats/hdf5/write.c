#include "common.h"

#include "suite/util/output.h"
#include "suite/util/progress.h"

#include <zlib.h>

#include <errno.h>

/* How a column is stored. Text has a fixed width if it can, for HDF5 has no checksum on other text.
 */
enum storage { AS_ROW, AS_INT64, AS_UINT64, AS_FLOAT, AS_DOUBLE, AS_FIXED_TEXT, AS_FREE_TEXT };

struct cell_format {
    enum storage storage;
    size_t longest; /* of the text */
};

bool hdf5_is_built(G_GNUC_UNUSED const char *path, G_GNUC_UNUSED struct failure *failure)
{
    return true;
}

static void write_attribute(hid_t object, const char *name, hid_t type, const void *value)
{
    g_auto(hid_t) space = H5Screate(H5S_SCALAR),
                  attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, type, value);
}

/* Text is stored as numbers only if every cell would come back as the same text. */
static struct cell_format choose_format(const struct output_table *table,
                                        const struct output_column *column)
{
    const bool of_ids = column->kind == OUTPUT_IDS;
    if (column->kind == OUTPUT_INTEGERS || (of_ids && table->source && table->source->has_ids))
        return (struct cell_format){AS_INT64, 0};
    if (of_ids && !table->set->id)
        return (struct cell_format){AS_ROW, 0};
    if (column->type == CELLS_FLOAT || column->type == CELLS_DOUBLE)
        return (struct cell_format){column->type == CELLS_FLOAT ? AS_FLOAT : AS_DOUBLE, 0};
    bool is_int64 = column->type == CELLS_UNTYPED, is_uint64 = is_int64,
         is_double = is_int64 && !of_ids;
    size_t longest = 1;
    for (size_t row = 0; row < (of_ids ? table->set->bodies : table->rows); row++) {
        char buffer[DECIMAL_BYTES], unused[WHOLE_BYTES];
        uint64_t whole;
        const char *text =
            of_ids ? table->set->id[row] : output_table_text(table, column, row, unused);
        is_int64 = is_int64 && strcmp(text, id_of_whole(strtoll(text, NULL, 10), buffer)) == 0;
        is_uint64 = is_uint64 && parse_whole(text, &whole) && (*text != '0' || !text[1]);
        is_double = is_double && strcmp(text, real_text(strtod(text, NULL), false, buffer)) == 0;
        longest = strlen(text) > longest ? strlen(text) : longest;
    }
    return (struct cell_format){is_int64                           ? AS_INT64
                                : is_uint64                        ? AS_UINT64
                                : is_double                        ? AS_DOUBLE
                                : longest <= MOST_FIXED_TEXT_BYTES ? AS_FIXED_TEXT
                                                                   : AS_FREE_TEXT,
                                longest};
}

static hid_t create_type(struct cell_format format)
{
    const hid_t numbers[] = {H5T_NATIVE_UINT32, H5T_NATIVE_INT64, H5T_NATIVE_UINT64,
                             H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
    if (format.storage < AS_FIXED_TEXT)
        return H5Tcopy(numbers[format.storage]);
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, format.storage == AS_FREE_TEXT ? H5T_VARIABLE : format.longest);
    H5Tset_strpad(type, format.storage == AS_FREE_TEXT ? H5T_STR_NULLTERM : H5T_STR_NULLPAD);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

static void write_text_attribute(hid_t object, const char *name, const char *text)
{
    g_auto(hid_t) type = create_type((struct cell_format){AS_FIXED_TEXT, strlen(text)});
    write_attribute(object, name, type, text);
}

/* An empty cell among real numbers becomes NaN. */
static void store_cell(void *cell, struct cell_format format, const char *text)
{
    switch (format.storage) {
    case AS_INT64:
        *(int64_t *)cell = strtoll(text, NULL, 10);
        break;
    case AS_UINT64:
        *(uint64_t *)cell = strtoull(text, NULL, 10);
        break;
    case AS_FLOAT:
        *(float *)cell = *text ? strtof(text, NULL) : NAN;
        break;
    case AS_DOUBLE:
        *(double *)cell = *text ? strtod(text, NULL) : NAN;
        break;
    case AS_FREE_TEXT:
        *(const char **)cell = text;
        break;
    default:
        memcpy(memset(cell, 0, format.longest), text, strlen(text));
    }
}

/* The rows from `first` as they are stored: the column's own, or else made in `block`. */
static const void *stored_rows(const struct output_table *table, const struct output_column *column,
                               struct cell_format format, size_t width, size_t first, char *block)
{
    if (table->source)
        return table->source->rows_from(table, column, first);
    if (column->kind == OUTPUT_REALS || (format.storage == AS_ROW && column->values))
        return (const char *)column->values + first * width;
    for (size_t k = 0; k < block_length(first, table->rows); k++) {
        char unused[WHOLE_BYTES];
        if (format.storage == AS_ROW)
            memcpy(block + k * width, &(uint32_t){(uint32_t)(first + k)}, width);
        else
            store_cell(block + k * width, format,
                       output_table_text(table, column, first + k, unused));
    }
    return block;
}

static hid_t create_column(hid_t group, const struct output_column *column, hid_t type,
                           hsize_t rows)
{
    /* A dataset's name cannot hold a slash, or be that of another. */
    const char *name = column->name;
    char other[DECIMAL_BYTES];
    for (size_t k = 1;
         strchr(name, '/') || strcmp(name, ".") == 0 || H5Lexists(group, name, H5P_DEFAULT) > 0;
         k++, name = other)
        snprintf(other, sizeof other, "column_%zu", k);
    /* Equal chunks, for the last is stored whole. */
    const hsize_t chunks = rows / BLOCK_ROWS + 1,
                  chunk = rows > 16 * BLOCK_ROWS ? BLOCK_ROWS : (rows + chunks - 1) / chunks;
    g_auto(hid_t) space = H5Screate_simple(1, &rows, NULL),
                  properties = properties_without_times(H5P_DATASET_CREATE);
    if (rows > 0 && H5Tis_variable_str(type) <= 0) {
        H5Pset_chunk(properties, 1, &chunk);
        H5Pset_fletcher32(properties);
    }
    const hid_t dataset =
        H5Dcreate2(group, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    if (name != column->name)
        write_text_attribute(dataset, NAME_ATTRIBUTE, column->name);
    if (*column->unit)
        write_text_attribute(dataset, UNIT_ATTRIBUTE, column->unit);
    return dataset;
}

static void write_column(hid_t group, const struct output_table *table,
                         const struct output_column *column, int *cause)
{
    const struct cell_format format = choose_format(table, column);
    g_auto(hid_t) type = create_type(format);
    const hid_t dataset = create_column(group, column, type, table->rows);
    const size_t width = H5Tget_size(type);
    char *block = g_malloc(block_length(0, table->rows) * width);
    uint32_t crc = 0;
    for (size_t first = 0; !*cause && first < table->rows; first += BLOCK_ROWS) {
        const size_t count = block_length(first, table->rows);
        const void *rows = stored_rows(table, column, format, width, first, block);
        if (!rows) {
            *cause = ENOMEM;
            break;
        }
        crc = (uint32_t)crc32(crc, rows, (uInt)(count * width));
        hdf5_transfer(dataset, type, first, count, NULL, rows);
    }
    g_free(block);
    if (format.storage != AS_FREE_TEXT)
        write_attribute(dataset, CRC_ATTRIBUTE, H5T_NATIVE_UINT32, &crc);
    H5Dclose(dataset);
}

hid_t hdf5_make_group(hid_t file, const char *path)
{
    g_auto(hid_t) creation = properties_without_times(H5P_GROUP_CREATE);
    return H5Gcreate2(file, path, H5P_DEFAULT, creation, H5P_DEFAULT);
}

static void write_tables(hid_t file, const void *content, int *cause)
{
    static const uint32_t versions[SPACE_COUNT] = {VERSION_OF_2D, VERSION_OF_3D};
    const struct output_table *tables = content;
    size_t columns = 0, done = 0;
    for (size_t part = 0; part < SET_PARTS; part++)
        columns += tables[part].count;
    const uint32_t version = reals_present(tables->set->contact[CONTACT_COMPLIANCE])
                                 ? VERSION_OF_COMPLIANCE
                             : set_has_limits(tables->set)  ? VERSION_OF_LIMITS
                             : set_mixes_kinds(tables->set) ? VERSION_OF_MIXED
                                                            : versions[tables->set->space];
    write_attribute(file, VERSION_ATTRIBUTE, H5T_NATIVE_UINT32, &version);
    for (size_t part = 0; part < SET_PARTS; part++) {
        g_auto(hid_t) group = tables[part].count ? hdf5_make_group(file, set_parts[part]->name) : 0;
        for (size_t k = 0; !*cause && k < tables[part].count; k++) {
            progress_show("writing", done++, columns);
            write_column(group, &tables[part], &tables[part].columns[k], cause);
        }
    }
}

static herr_t keep_first_cause(G_GNUC_UNUSED hid_t stack, void *data)
{
    int *cause = data;
    *cause = *cause ? *cause : errno ? errno : EIO;
    return 0;
}

bool hdf5_write_file(const char *path, bool as_fclib, hdf5_filler *fill, const void *content,
                     struct failure *failure)
{
    struct output output = {.stream = NULL};
    int cause = 0;
    bool good = hdf5_may_be_written(path, as_fclib, failure) &&
                output_open(&output, path, failure) &&
                (output_temporary(&output) ||
                 FAIL(failure, "cannot write %s: HDF5 needs an ordinary file", path));
    if (good) {
        g_auto(hid_t) creation = properties_without_times(H5P_FILE_CREATE),
                      access = H5Pcreate(H5P_FILE_ACCESS);
        /* From the format of HDF5 1.10 on, the file's own structure has checksums too. */
        if (!as_fclib)
            H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
        H5Eset_auto2(H5E_DEFAULT, keep_first_cause, &cause);
        errno = 0;
        const hid_t file = H5Fcreate(output_temporary(&output), H5F_ACC_TRUNC, creation, access);
        fill(file, content, &cause);
        H5Fclose(file);
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    }
    good = good && (!cause || FAIL(failure, "cannot write %s: %s", path, strerror(cause))) &&
           output_commit(&output, 1, failure);
    output_discard(&output);
    return good;
}

bool write_hdf5(const char *path, const struct output_table tables[SET_PARTS],
                struct failure *failure)
{
    return hdf5_write_file(path, false, write_tables, tables, failure);
}
