/* Reads a set from a folder, a table, a file of atoms, HDF5, or a problem of Siconos or FCLIB,
 * telling them apart by their content. It checks what only a reader can; the library checks the
 * ranges. */
#ifndef CAROM_SUITE_FORMATS_READ_SET_H
#define CAROM_SUITE_FORMATS_READ_SET_H

#include "read_options.h"

/* Fills an empty set; release it either way. A precision of 0 stands for that of the set's
 * settings, or else single. Says whether the file lists the contacts. */
bool read_set(struct set *set, const char *path, const struct read_options *options,
              carom_type precision, bool *has_contacts, struct failure *failure);

bool is_hdf5(const char *path);

#endif
