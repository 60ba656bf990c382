/* The files that need HDF5. A set has a group for each table, and in it a dataset for each column.
 * A problem has FCLIB's layout. In a build without HDF5 these functions only say so. */
#ifndef CAROM_SUITE_FORMATS_HDF5_HDF5_SET_H
#define CAROM_SUITE_FORMATS_HDF5_HDF5_SET_H

#include "suite/formats/table/output_table.h"

/* So many rows are read or written at a time. */
enum { BLOCK_ROWS = 1 << 15 };

/* Of a table that ranks read or write, for a row is stored in 32 bits. */
#define MOST_SLICED_ROWS ((size_t)UINT32_MAX)

bool hdf5_is_built(const char *path, struct failure *failure);

/* Of either kind. */
void read_hdf5(struct reading *reading, const char *path);

bool write_hdf5(const char *path, const struct output_table tables[SET_PARTS],
                struct failure *failure);

/* The solution may be null. */
bool write_fclib(const char *path, const struct set *set, const struct solution *solution,
                 double bounce_below, struct failure *failure);

/* Refuses a path that holds anything but a set, or more than a set keeps. For FCLIB, it refuses
 * anything but what write_fclib wrote. */
bool hdf5_may_be_written(const char *path, bool as_fclib, struct failure *failure);

#endif
