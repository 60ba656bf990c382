/* From a source of tables, such as a folder or an HDF5 file, to a set. */
#ifndef CAROM_SUITE_FORMATS_TABLE_READ_TABLES_H
#define CAROM_SUITE_FORMATS_TABLE_READ_TABLES_H

#include "set_parts.h"

/* Begins that table, and maps its headings. False if the source has no such table. */
typedef bool table_opener(struct table *table, const void *source);

/* Finds the set's precision and dimensions, and then reads each table. */
void read_tables(struct reading *reading, table_opener *open, const void *source);

/* Whether the source's table is that part of a set, and holds no more than one set would. Bodies
 * that are `alone` need their places. The reason comes without the path. */
bool is_set_table(size_t part, bool alone, table_opener *open, const void *source,
                  struct failure *why);

#endif
