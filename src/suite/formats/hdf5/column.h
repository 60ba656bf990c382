/* One dataset of an HDF5 file, read a block of rows at a time. */
#ifndef CAROM_SUITE_FORMATS_HDF5_COLUMN_H
#define CAROM_SUITE_FORMATS_HDF5_COLUMN_H

#include "common.h"

enum cell_kind { CELL_REAL, CELL_WHOLE, CELL_UNSIGNED, CELL_FIXED_TEXT, CELL_FREE_TEXT };

struct column {
    char place[512];       /* "path:/group/name" */
    struct failure *fault; /* which keeps the first */
    hid_t dataset, type;   /* the type is that in memory */
    enum cell_kind kind;
    bool is_single; /* it is stored in single precision */
    size_t rows, width, held;
    void *block; /* of doubles, 64-bit integers, strings of `width` bytes, or pointers to strings */
};

/* `table` is "path:/group". Close the column either way. */
bool column_open(struct column *column, hid_t group, const char *table, const char *name,
                 struct failure *fault);
void column_close(struct column *column);

/* Holds the whole column against its CRC, if it has one. */
void column_verify(const struct column *column);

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

#endif
