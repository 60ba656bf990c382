/* A set's tables as delimited text. */
#ifndef CAROM_SUITE_FORMATS_CSV_CSV_H
#define CAROM_SUITE_FORMATS_CSV_CSV_H

#include "suite/formats/table/output_table.h"
#include "suite/formats/text/text_file.h"

/* Begins the table, and reads its header. It borrows `file`, or opens the path if that is null. */
void csv_open(struct table *table, const char *path, struct text_file *file);

/* Refuses a table that is too wide to be read back. */
bool csv_can_hold(const struct output_table *table, const char *path, struct failure *failure);

/* `source` is that of a table which this one replaces, whose comments and units are then written
 * too; or null. A failure is left in the stream. */
void csv_write(FILE *stream, const struct output_table *table, const char *doing,
               const struct user_data *source);

#endif
