#include "common.h"

#include <zlib.h>

static herr_t keep_deepest(unsigned depth, const H5E_error2_t *error, void *reason)
{
    if (depth == 0 && error->desc)
        append(reason, sizeof(struct failure), " (HDF5 says: %.200s)", error->desc);
    return 0;
}

bool hdf5_refuse(const char *place, struct failure *failure)
{
    struct failure reason = {""};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_deepest, reason.text);
    /* HDF5 has no code for either; the second is also what a writer that crashed leaves. */
    const char *cause =
        strstr(reason.text, "unable to lock")
            ? "another program has the file open for writing, or it cannot be locked; close it "
              "there, or read a copy"
        : strstr(reason.text, "already open for write")
            ? "another program has the file open for writing, or ended without closing it"
            : "the file is damaged, or cannot be read";
    return FAIL_AT(failure, place, NO_LINE, "%s%s", cause, reason.text);
}

void read_text_attribute(hid_t group, const char *object, const char *name, char *text, size_t size)
{
    if (H5Aexists_by_name(group, object, name, H5P_DEFAULT) <= 0)
        return;
    g_auto(hid_t) attribute = H5Aopen_by_name(group, object, name, H5P_DEFAULT, H5P_DEFAULT),
                  type = H5Aget_type(attribute), space = H5Aget_space(attribute);
    const bool is_variable = H5Tis_variable_str(type) > 0;
    char *value = is_variable ? NULL : calloc(H5Tget_size(type) + 1, 1);
    if (H5Tget_class(type) == H5T_STRING && H5Sget_simple_extent_npoints(space) == 1 &&
        H5Aread(attribute, type, is_variable ? (void *)&value : value) >= 0 && value)
        snprintf(text, size, "%s", value);
    if (is_variable)
        H5free_memory(value);
    else
        free(value);
}

bool read_attribute(hid_t object, const char *name, double *value)
{
    g_auto(hid_t) attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
    return H5Sget_simple_extent_npoints(space) == 1 &&
           H5Aread(attribute, H5T_NATIVE_DOUBLE, value) >= 0;
}

#define FAIL_COLUMN(column, ...) FAIL_AT((column)->fault, (column)->place, NO_LINE, __VA_ARGS__)

static void choose_type(struct column *column, hid_t stored)
{
    const H5T_class_t kind = H5Tget_class(stored);
    const size_t width = H5Tget_size(stored);
    if (kind == H5T_STRING) {
        column->kind = H5Tis_variable_str(stored) > 0 ? CELL_FREE_TEXT : CELL_FIXED_TEXT;
        column->cells = CELLS_TEXT;
        column->type = H5Tcopy(stored);
        if (column->kind == CELL_FIXED_TEXT) {
            H5Tset_size(column->type, width + 1);
            H5Tset_strpad(column->type, H5T_STR_NULLTERM);
        }
        if (width > MOST_FIXED_TEXT_BYTES + 1)
            FAIL_COLUMN(column, "its text is wider than the limit of 255 bytes");
        return;
    }
    /* h5py stores booleans as an enumeration. */
    if ((kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) || width > 16)
        FAIL_COLUMN(column, "a column must hold numbers or text");
    const bool is_unsigned = kind == H5T_INTEGER && H5Tget_sign(stored) == H5T_SGN_NONE;
    column->kind = kind == H5T_FLOAT ? CELL_REAL : is_unsigned ? CELL_UNSIGNED : CELL_WHOLE;
    if (kind == H5T_FLOAT)
        column->cells = width <= sizeof(float) ? CELLS_FLOAT : CELLS_DOUBLE;
    column->type = H5Tcopy(kind == H5T_FLOAT ? H5T_NATIVE_DOUBLE
                           : is_unsigned     ? H5T_NATIVE_UINT64
                                             : H5T_NATIVE_INT64);
}

static void check_layout(struct column *column)
{
    g_auto(hid_t) space = H5Dget_space(column->dataset),
                  creation = H5Dget_create_plist(column->dataset);
    const hssize_t rows = H5Sget_simple_extent_npoints(space);
    column->rows = (size_t)rows;
    if (rows < 0 || H5Sget_simple_extent_ndims(space) > 1)
        FAIL_COLUMN(column, "a column must have one dimension");
    if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0)
        FAIL_COLUMN(column, "its values are in another file, and a set is one file");
    for (int k = 0; k < H5Pget_nfilters(creation); k++) {
        char name[64] = "";
        const H5Z_filter_t filter =
            H5Pget_filter2(creation, (unsigned)k, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            FAIL_COLUMN(column,
                        "it is stored through the filter %d (%s), which this HDF5 lacks; write it "
                        "with gzip or no compression, or set HDF5_PLUGIN_PATH",
                        filter, *name ? name : "unnamed");
    }
}

/* HDF5 makes up the values that were never written, so a small file can claim any number. A column
 * of zeros may be left so, where others show that the rows are real. */
static void check_is_stored(const struct column *column, size_t width)
{
    g_auto(hid_t) file = H5Iget_file_id(column->dataset);
    const double best_deflation = 1032, stored = (double)H5Dget_storage_size(column->dataset);
    hsize_t file_bytes = 0;
    H5Fget_filesize(file, &file_bytes);
    if (column->rows > file_bytes &&
        (double)column->rows * (double)width > best_deflation * fmin(stored, (double)file_bytes))
        FAIL_COLUMN(column, "it declares %zu values, past the limit of what %.0f bytes can hold",
                    column->rows, (double)file_bytes);
}

bool column_open(struct column *column, hid_t group, const char *table, const char *name,
                 struct failure *fault)
{
    /* Room for the large chunks that another writer may choose, or each is unpacked many times. */
    g_auto(hid_t) access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 1, 1 << 30, 1);
    *column = (struct column){.fault = fault, .dataset = H5Dopen2(group, name, access)};
    append(column->place, sizeof column->place, "%s/%s", table, name);
    if (column->dataset < 0)
        return hdf5_refuse(column->place, fault);
    g_auto(hid_t) stored = H5Dget_type(column->dataset);
    choose_type(column, stored);
    check_layout(column);
    check_is_stored(column, H5Tget_size(stored));
    column->width = H5Tget_size(column->type);
    return !has_failed(fault) &&
           ((column->block = calloc(block_length(0, column->rows) + 1, column->width)) ||
            FAIL_COLUMN(column, "out of memory"));
}

static void clear_block(struct column *column)
{
    for (size_t k = 0; column->kind == CELL_FREE_TEXT && k < column->held; k++)
        H5free_memory(((char **)column->block)[k]);
    column->held = 0;
}

void column_close(struct column *column)
{
    clear_block(column);
    free(column->block);
    hdf5_close(column->type);
    hdf5_close(column->dataset);
    *column = (struct column){.block = NULL};
}

/* The transfer's own clean-up clears HDF5's reason. */
bool column_read(const struct column *column, hid_t type, size_t first, size_t count, void *into)
{
    return hdf5_transfer(column->dataset, type, first, count, into, NULL) ||
           FAIL_COLUMN(column,
                       "the file is damaged: the rows from %zu fail their checksum, or cannot be "
                       "read",
                       first);
}

void column_verify(const struct column *column, struct reading *reading, size_t first, size_t end)
{
    double expected = NAN;
    const htri_t has_crc = H5Aexists(column->dataset, CRC_ATTRIBUTE);
    if (has_crc == 0 || column->kind == CELL_FREE_TEXT)
        return;
    if (has_crc < 0 || !read_attribute(column->dataset, CRC_ATTRIBUTE, &expected))
        hdf5_refuse(column->place, column->fault);
    g_auto(hid_t) stored = H5Dget_type(column->dataset);
    const size_t width = H5Tget_size(stored);
    unsigned char *block = g_malloc(block_length(0, column->rows) * width);
    uLong crc = 0;
    for (; first < end && !has_failed(column->fault); first += BLOCK_ROWS) {
        const size_t count = block_length(first, end);
        if (column_read(column, stored, first, count, block))
            crc = crc32(crc, block, (uInt)(count * width));
    }
    g_free(block);
    /* A CRC is linear: each slice adds its own, moved along by the bytes that follow. */
    crc = crc32_combine(crc, 0, (z_off_t)((column->rows - end) * width));
    if ((reading ? xor_of_slices(reading, (uint32_t)crc) : (uint32_t)crc) != expected)
        FAIL_COLUMN(column, "the file is damaged: the values fail their checksum; if you changed "
                            "them, delete the column's attribute " CRC_ATTRIBUTE);
}

void column_load(struct column *column, size_t first)
{
    const size_t count = block_length(first, column->rows);
    clear_block(column);
    column->held = column_read(column, column->type, first, count, column->block) ? count : 0;
}
