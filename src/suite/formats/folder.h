/* A set as a folder of tables: which of its files are those tables. */
#ifndef CAROM_SUITE_FORMATS_FOLDER_H
#define CAROM_SUITE_FORMATS_FOLDER_H

#include "suite/formats/table/set_parts.h"

/* A table's name may be in any case, and end in .csv or .csv.gz. Gives the path of each such file,
 * and first the one that is read. */
GStrv folder_find_tables(const char *folder, size_t part);

/* Where that table is written; g_free it. */
char *folder_table_path(const char *folder, size_t part);

/* Its source is the folder's path. */
table_opener folder_open_table;

/* Refuses a folder in which writing a set would replace, remove or take in a file that is not part
 * of one. Without the set, which may be null, one case is left open. */
bool folder_may_be_written(const char *folder, const struct set *set, struct failure *failure);

#endif
