/* A group of an HDF5 file as a table. */
#ifndef CAROM_SUITE_FORMATS_HDF5_GROUP_TABLE_H
#define CAROM_SUITE_FORMATS_HDF5_GROUP_TABLE_H

#include "common.h"

/* Opens a table that has been described. Close it either way. */
bool hdf5_open_table(struct table *table, hid_t file, const char *name, struct failure *failure);

#endif
