/* A global problem in FCLIB's layout of an HDF5 file. In a build without HDF5 no file is one, and
 * the other functions only say so. */
#ifndef CAROM_SUITE_FORMATS_FCLIB_FCLIB_FILE_H
#define CAROM_SUITE_FORMATS_FCLIB_FCLIB_FILE_H

#include "problem.h"

#define FCLIB_GLOBAL "/fclib_global"

/* Whether an HDF5 file holds one of FCLIB's problems, of any kind. */
bool is_fclib(const char *path);

/* Fills an empty problem; release it either way. A stored solution is not read. */
bool read_fclib(struct global_problem *problem, const char *path, struct failure *failure);

bool write_fclib(const char *path, const struct global_problem *problem, const char *title,
                 const char *description, struct failure *failure);

/* Refuses a path that holds anything but what write_fclib wrote. */
bool fclib_may_be_written(const char *path, struct failure *failure);

#endif
