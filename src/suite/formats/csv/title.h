/* What the lines above a table's rows say about its bodies. */
#ifndef CAROM_SUITE_FORMATS_CSV_TITLE_H
#define CAROM_SUITE_FORMATS_CSV_TITLE_H

#include "suite/formats/table/table.h"

/* Yade opens a file with "#format x_y_z_r" and its like, or with "##PERIODIC:: LX LY LZ", which
 * becomes the set's box. Returns the names of the columns, or null if the file is not Yade's. */
char **read_yade_title(struct table *table, const char *text);

/* Such as "Lx = 10" or "# box size: 4 4 4". */
bool may_give_box(const char *line);

#endif
