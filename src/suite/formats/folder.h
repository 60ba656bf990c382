/* A set as a folder of tables: which of its files are those tables. */
#ifndef CAROM_SUITE_FORMATS_FOLDER_H
#define CAROM_SUITE_FORMATS_FOLDER_H

#include "suite/set/set.h"
#include "suite/util/failure.h"
#include <limits.h>

/* A table's name may be in any case, and end in .csv or .csv.gz. Gives each such file in turn, and
 * first the one that is read. */
bool folder_find_table(const char *folder, size_t part, size_t index, char path[PATH_MAX]);

/* Where that table is written. */
bool folder_table_path(const char *folder, size_t part, char path[PATH_MAX]);

/* Refuses a folder in which writing a set would replace, remove or take in a file that is not part
 * of one. Without the set, which may be null, one case is left open. */
bool folder_may_be_written(const char *folder, const struct set *set, struct failure *failure);

#endif
