#include "common.h"

#include "suite/formats/table/box_table.h"
#include "suite/formats/table/settings_table.h"
#include "suite/util/output.h"
#include "suite/util/progress.h"

#include <zlib.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct writer {
    const struct set *set;
    hid_t group, id_type;
    size_t rows, columns_done, columns;
    char *block; /* of ids */
    int cause;   /* errno at the first failure */
};

bool hdf5_is_built(const char *path, struct failure *failure)
{
    (void)path;
    (void)failure;
    return true;
}

static bool record_errno(struct writer *writer, bool good)
{
    writer->cause = good || writer->cause ? writer->cause : errno;
    return good;
}

static bool write_attribute(hid_t object, const char *name, uint32_t value)
{
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute =
        H5Acreate2(object, name, H5T_STD_U32LE, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool good = H5Awrite(attribute, H5T_NATIVE_UINT32, &value) >= 0;
    hdf5_close(attribute);
    hdf5_close(space);
    return good;
}

/* Without times, one set always gives the same bytes. */
static hid_t properties_without_times(hid_t kind)
{
    const hid_t properties = H5Pcreate(kind);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

static hid_t create_column(const struct writer *writer, const char *name, hid_t type)
{
    /* Equal chunks, for the last is stored whole. */
    const hsize_t rows = writer->rows, chunks = rows / BLOCK_ROWS + 1;
    const hsize_t chunk = rows > 16 * BLOCK_ROWS ? BLOCK_ROWS : (rows + chunks - 1) / chunks;
    const hid_t space = H5Screate_simple(1, &rows, NULL),
                properties = properties_without_times(H5P_DATASET_CREATE);
    const bool chunked = rows == 0 || (H5Pset_chunk(properties, 1, &chunk) >= 0 &&
                                       H5Pset_fletcher32(properties) >= 0);
    const hid_t dataset =
        chunked ? H5Dcreate2(writer->group, name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT)
                : -1;
    hdf5_close(properties);
    hdf5_close(space);
    return dataset;
}

/* The ids of the bodies that are listed, or else of all from `first`. */
static const void *fill_id_block(const struct writer *writer, const uint32_t *bodies, size_t first,
                                 size_t count)
{
    const size_t width = H5Tget_size(writer->id_type);
    const bool is_text = H5Tget_class(writer->id_type) == H5T_STRING;
    for (size_t k = 0; k < count; k++) {
        const uint32_t body = bodies ? bodies[first + k] : (uint32_t)(first + k);
        char *cell = writer->block + k * width;
        if (!writer->set->id)
            memcpy(cell, &body, width);
        else if (!is_text)
            memcpy(cell, &(int64_t){strtoll(writer->set->id[body], NULL, 10)}, width);
        else
            memcpy(memset(cell, 0, width), writer->set->id[body], strlen(writer->set->id[body]));
    }
    return writer->block;
}

/* With a type of 0, the values are rows of bodies, and their ids are written. */
static bool write_column(struct writer *writer, const char *name, hid_t type, const void *values)
{
    const bool of_ids = type == 0;
    type = of_ids ? writer->id_type : type;
    const hid_t dataset = create_column(writer, name, type);
    const size_t width = H5Tget_size(type);
    uLong crc = 0;
    bool good = dataset >= 0;
    progress_show("writing", writer->columns_done++, writer->columns);
    for (size_t first = 0; good && first < writer->rows; first += BLOCK_ROWS) {
        const size_t count = block_length(first, writer->rows);
        const void *block = of_ids ? fill_id_block(writer, values, first, count)
                                   : (const char *)values + first * width;
        crc = crc32(crc, block, (uInt)(count * width));
        good = hdf5_transfer(dataset, type, first, count, NULL, block);
    }
    good = record_errno(writer, good && write_attribute(dataset, CRC_ATTRIBUTE, (uint32_t)crc));
    return record_errno(writer, H5Dclose(dataset) >= 0) && good;
}

static bool start_table(struct writer *writer, hid_t file, size_t part, size_t rows)
{
    const hid_t properties = properties_without_times(H5P_GROUP_CREATE);
    hdf5_close(writer->group);
    writer->rows = rows;
    writer->group = H5Gcreate2(file, set_parts[part].name, H5P_DEFAULT, properties, H5P_DEFAULT);
    hdf5_close(properties);
    return writer->group >= 0;
}

static bool write_floats(struct writer *writer, const char *const *names, float *const *columns,
                         size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (columns[k] && !write_column(writer, names[k], H5T_NATIVE_FLOAT, columns[k]))
            return false;
    return true;
}

/* A table of one row. */
static bool write_numbers(struct writer *writer, hid_t file, size_t part, const char *const *names,
                          const double *row, size_t count)
{
    bool good = start_table(writer, file, part, 1);
    for (size_t k = 0; good && k < count; k++)
        good = write_column(writer, names[k], H5T_NATIVE_DOUBLE, &row[k]);
    return good;
}

static bool write_settings(struct writer *writer, hid_t file)
{
    const struct capture *capture = &writer->set->capture;
    const hid_t text = H5Tcopy(H5T_C_S1);
    double row[SETTING_KERNEL];
    capture_to_row(capture, row);
    const bool good =
        write_numbers(writer, file, PART_SETTINGS, setting_column_names, row, SETTING_KERNEL) &&
        (!*capture->kernel ||
         (H5Tset_size(text, sizeof capture->kernel) >= 0 &&
          write_column(writer, setting_column_names[SETTING_KERNEL], text, capture->kernel)));
    hdf5_close(text);
    return good;
}

static bool write_tables(struct writer *writer, hid_t file)
{
    const struct set *set = writer->set;
    bool good = write_attribute(file, VERSION_ATTRIBUTE, FORMAT_VERSION) &&
                start_table(writer, file, PART_BODIES, set->bodies) &&
                write_column(writer, "id", 0, NULL);
    for (size_t k = 0; good && k < SHAPE_COLUMNS; k++)
        good = !set->shape[k] ||
               write_column(writer, shape_column_names[k], H5T_NATIVE_DOUBLE, set->shape[k]);
    good = good && write_floats(writer, body_column_names, set->body, BODY_COLUMNS) &&
           start_table(writer, file, PART_CONTACTS, set->contacts) &&
           write_column(writer, "a", 0, set->a) && write_column(writer, "b", 0, set->b) &&
           write_floats(writer, contact_column_names, set->contact, CONTACT_COLUMNS);
    double box[BOX_COLUMNS];
    box_to_row(&set->box, box);
    return good &&
           (!box_is_given(&set->box) ||
            write_numbers(writer, file, PART_BOX, box_column_names, box, BOX_COLUMNS)) &&
           (!set->capture.present || write_settings(writer, file));
}

/* Integers if every id is one. Text has a fixed width, for HDF5 has no checksum on other text. */
static bool choose_id_type(struct writer *writer, const char *path, struct failure *failure)
{
    const struct set *set = writer->set;
    size_t longest = 1;
    bool whole = true;
    for (size_t k = 0; set->id && k < set->bodies; k++) {
        char buffer[WHOLE_BYTES];
        const char *id = set->id[k];
        whole = whole && strcmp(id, id_of_whole(strtoll(id, NULL, 10), buffer)) == 0;
        longest = strlen(id) > longest ? strlen(id) : longest;
        if (longest > MOST_ID_BYTES)
            return FAIL(failure,
                        "cannot write %s: the id %.40s... is past HDF5's limit of %d bytes", path,
                        id, MOST_ID_BYTES);
    }
    writer->id_type = H5Tcopy(!set->id ? H5T_NATIVE_UINT32 : whole ? H5T_NATIVE_INT64 : H5T_C_S1);
    if (!whole) {
        H5Tset_size(writer->id_type, longest);
        H5Tset_strpad(writer->id_type, H5T_STR_NULLPAD);
        H5Tset_cset(writer->id_type, H5T_CSET_UTF8);
    }
    writer->block = malloc(BLOCK_ROWS * H5Tget_size(writer->id_type));
    return writer->block || FAIL(failure, "cannot write %s: out of memory", path);
}

static size_t count_columns(const struct set *set)
{
    size_t count = 3;
    for (size_t k = 0; k < CONTACT_COLUMNS; k++)
        count += (k < SHAPE_COLUMNS && set->shape[k]) + (k < BODY_COLUMNS && set->body[k]) +
                 (set->contact[k] != NULL);
    return count;
}

static bool write_file(struct writer *writer, const char *path)
{
    /* From the format of HDF5 1.10 on, the file's own structure has checksums too. */
    const hid_t creation = properties_without_times(H5P_FILE_CREATE),
                access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    errno = 0;
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    bool good = record_errno(writer, file >= 0 && write_tables(writer, file));
    hdf5_close(writer->group);
    good = file >= 0 && record_errno(writer, H5Fclose(file) >= 0) && good;
    hdf5_close(creation);
    hdf5_close(access);
    return good;
}

bool write_hdf5(const char *path, const struct set *set, struct failure *failure)
{
    struct writer writer = {.set = set, .columns = count_columns(set)};
    struct output output = {.stream = NULL};
    hdf5_start();
    const bool good =
        choose_id_type(&writer, path, failure) && output_open(&output, path, failure) &&
        (output_temporary(&output) ||
         FAIL(failure, "cannot write %s: HDF5 needs an ordinary file", path)) &&
        (write_file(&writer, output_temporary(&output)) ||
         FAIL(failure, "cannot write %s: %s", path, strerror(writer.cause ? writer.cause : EIO))) &&
        output_commit(&output, 1, failure);
    output_discard(&output);
    hdf5_close(writer.id_type);
    free(writer.block);
    return good;
}
