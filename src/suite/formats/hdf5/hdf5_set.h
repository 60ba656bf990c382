/* A set as one HDF5 file: a group for each table, and in it a dataset for each column. In a build
 * without HDF5 these functions only say so. */
#ifndef CAROM_SUITE_FORMATS_HDF5_HDF5_SET_H
#define CAROM_SUITE_FORMATS_HDF5_HDF5_SET_H

#include "suite/formats/table/output_table.h"
#include "suite/formats/table/set_parts.h"

bool hdf5_is_built(const char *path, struct failure *failure);
bool read_hdf5(struct reading *reading, const char *path, struct failure *failure);

/* Single, unless the file is HDF5 and its settings say otherwise. */
enum precision hdf5_precision(const char *path);

bool write_hdf5(const char *path, const struct output_table tables[SET_PARTS],
                struct failure *failure);

/* Refuses a path that holds anything but a set, or more than a set keeps. */
bool hdf5_may_be_written(const char *path, struct failure *failure);

#endif
