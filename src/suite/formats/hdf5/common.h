/* What the reader and the writer of HDF5 share. */
#ifndef CAROM_SUITE_FORMATS_HDF5_COMMON_H
#define CAROM_SUITE_FORMATS_HDF5_COMMON_H

#include "hdf5_set.h"

#include <hdf5.h>

#include <math.h>

/* A set has the lowest version that holds it, and a release refuses any that it would misread.
 * 0.1.0 would pass over columns such as kick_z, 0.2.0 over the radii beside the arms, and both
 * over damping, caps, locks and compliance. */
enum {
    VERSION_OF_2D = 1,
    VERSION_OF_3D = 2,
    VERSION_OF_MIXED = 3,
    VERSION_OF_LIMITS = 4,
    VERSION_OF_COMPLIANCE = 5,
    NEWEST_VERSION = VERSION_OF_COMPLIANCE
};
enum { MOST_FIXED_TEXT_BYTES = 255 };

#define VERSION_ATTRIBUTE "format_version"

/* Of a column's bytes. Each chunk also has HDF5's Fletcher-32, which any reader checks, but that
 * passes a chunk that has been overwritten with zeros. */
#define CRC_ATTRIBUTE "crc32"

#define UNIT_ATTRIBUTE "units"

/* A column's name, where HDF5 cannot have it as the dataset's. */
#define NAME_ATTRIBUTE "heading"

#define FCLIB_GLOBAL "/fclib_global"
#define FCLIB_LOCAL "/fclib_local"

/* Marks a problem as one that may be replaced. libfclib passes over it. */
#define FCLIB_WRITER "/info/writer"

static inline void hdf5_start(void)
{
    /* After a failed write, HDF5's own clean-up at exit crashes. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

/* Closes anything. It passes over what failed to open. */
static inline void hdf5_close(hid_t object)
{
    if (object > 0)
        H5Idec_ref(object);
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(hid_t, hdf5_close, 0)

/* Without times, the same content always gives the same bytes. */
static inline hid_t properties_without_times(hid_t kind)
{
    const hid_t properties = H5Pcreate(kind);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

/* A whole number may be an id, so it has all its digits. */
static inline const char *real_text(double value, bool is_single, char buffer[DECIMAL_BYTES])
{
    if (value != 0 && fabs(value) < 0x1p53 && value == floor(value))
        return id_of_whole((int64_t)value, buffer);
    return shortest_decimal(value, is_single, buffer);
}

static inline size_t block_length(size_t first, size_t rows)
{
    return rows - first < BLOCK_ROWS ? rows - first : BLOCK_ROWS;
}

/* Reads or writes `count` rows from `first`, which have `type` in memory. */
static inline bool hdf5_transfer(hid_t dataset, hid_t type, hsize_t first, hsize_t count,
                                 void *into, const void *from)
{
    g_auto(hid_t) stored = H5Dget_space(dataset), held = H5Screate_simple(1, &count, NULL);
    return (H5Sget_simple_extent_type(stored) == H5S_SCALAR ||
            H5Sselect_hyperslab(stored, H5S_SELECT_SET, &first, NULL, &count, NULL) >= 0) &&
           (into ? H5Dread(dataset, type, held, stored, H5P_DEFAULT, into)
                 : H5Dwrite(dataset, type, held, stored, H5P_DEFAULT, from)) >= 0;
}

/* column.c: one dataset, read a block of rows at a time. */
enum cell_kind { CELL_REAL, CELL_WHOLE, CELL_UNSIGNED, CELL_FIXED_TEXT, CELL_FREE_TEXT };

struct column {
    char place[512];       /* "path:/group/name" */
    struct failure *fault; /* which keeps the first */
    hid_t dataset, type;   /* the type is that in memory */
    enum cell_kind kind;
    enum cell_type cells; /* as it is stored */
    size_t rows, width, held;
    void *block; /* of doubles, 64-bit integers, strings of `width` bytes, or pointers to strings */
};

/* `table` is "path:/group". Close the column either way. */
bool column_open(struct column *column, hid_t group, const char *table, const char *name,
                 struct failure *fault);
void column_close(struct column *column);

/* Holds the whole column against its CRC, if it has one. With a reading it is collective, and each
 * rank takes the rows of its slice. */
void column_verify(const struct column *column, struct reading *reading, size_t first, size_t end);

/* Into the column's own block, or as any type. */
void column_load(struct column *column, size_t first);
bool column_read(const struct column *column, hid_t type, size_t first, size_t count, void *into);

/* False if there is no such attribute, or it is not one number. */
bool read_attribute(hid_t object, const char *name, double *value);

/* Of an object in a group. Leaves the text alone unless there is such an attribute, of one string.
 */
void read_text_attribute(hid_t group, const char *object, const char *name, char *text,
                         size_t size);

/* Always false: says that the place cannot be read, with HDF5's reason. */
bool hdf5_refuse(const char *place, struct failure *failure);

/* group_table.c: opens the table's group in a `struct hdf5_file`. */
struct hdf5_file {
    hid_t id;
    const char *path;
    double version; /* of a set */
};
table_opener hdf5_open_table;

/* fclib_read.c: false if the file holds none of FCLIB's problems. A stored solution is not read. */
bool read_fclib(struct reading *reading, const struct hdf5_file *file);

/* write.c: has `fill` write a file, whole or not at all. It need not check HDF5's calls, for any
 * that fails sets `*cause` to an errno. */
typedef void hdf5_filler(hid_t file, const void *content, int *cause);
bool hdf5_write_file(const char *path, bool as_fclib, hdf5_filler *fill, const void *content,
                     struct failure *failure);
hid_t hdf5_make_group(hid_t file, const char *path);

#endif
