/* A set as one HDF5 file: a group for each table, and in it a dataset for each column. In a build
 * without HDF5 these functions only say so. */
#ifndef CAROM_SUITE_FORMATS_HDF5_HDF5_SET_H
#define CAROM_SUITE_FORMATS_HDF5_HDF5_SET_H

#include "suite/formats/table/set_parts.h"

bool read_hdf5(struct reading *reading, const char *path, struct failure *failure);

bool write_hdf5(const char *path, const struct set *set, struct failure *failure);
bool hdf5_is_built(const char *path, struct failure *failure);

#endif
