/* Whether a set is 3D, which must be known before its rows are read. A 2D file may have columns of
 * the third axis too, so their values decide. Tables are described for 2D here, and a fault in one
 * is left for the reading to report. */
#ifndef CAROM_SUITE_FORMATS_TABLE_DIMENSIONS_H
#define CAROM_SUITE_FORMATS_TABLE_DIMENSIONS_H

#include "reading.h"

/* From the headings alone: whether the rows of a table of bodies or contacts have to be seen. */
bool may_show_3d(struct reading *reading, const struct table *table, size_t part);

/* Reads rows until one leaves the plane. The bodies must come before the contacts. */
void look_for_3d(struct reading *reading, struct table *table, size_t part);

/* The reason completes "the set is 3D, for". */
__attribute__((format(printf, 2, 3))) void decide_on_3d(struct reading *reading, const char *format,
                                                        ...);

/* For a table in 3D: refuses the current row if it has a column that only 2D has. */
bool check_no_2d_columns(const struct reading *reading, const struct table *table,
                         struct failure *failure);

#endif
