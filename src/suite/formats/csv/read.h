/* Tables of delimited text, as people save them. One pass counts the rows, and one reads them. */
#ifndef CAROM_SUITE_FORMATS_CSV_READ_H
#define CAROM_SUITE_FORMATS_CSV_READ_H

#include "suite/formats/table/table.h"
#include "suite/formats/text/text_file.h"

/* Opens a table as people save them: any usual separator, case and decimal mark, with titles,
 * comments, blank rows and columns that we do not know. docs/formats.md has the rules.
 * Set path, names and keys first. `columns` names the fields of a file with no header, and may be
 * null. It borrows `file`, or opens the path if that is null. Close the table either way. */
bool csv_open(struct table *table, struct text_file *file, const char *columns,
              struct failure *failure);

#endif
