/* Tables of delimited text, as people save them. One pass counts the rows, and one reads them. */
#ifndef CAROM_SUITE_FORMATS_CSV_READ_H
#define CAROM_SUITE_FORMATS_CSV_READ_H

#include "suite/formats/table/table.h"
#include "suite/formats/text/text_file.h"

/* Begins the table, and reads its header. It borrows `file`, or opens the path if that is null. */
void csv_open(struct table *table, const char *path, struct text_file *file);

#endif
