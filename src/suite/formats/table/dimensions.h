/* Whether a set is 3D, which must be known before its rows are read. A 2D file may have columns of
 * the third axis too, so their values decide, unless the settings do. */
#ifndef CAROM_SUITE_FORMATS_TABLE_DIMENSIONS_H
#define CAROM_SUITE_FORMATS_TABLE_DIMENSIONS_H

#include "table.h"

/* Of a table with the keys of 2D: reads rows until one leaves the plane, unless the headings show
 * that none could. The settings give the precision too. */
void search_table(struct table *table);

/* The reason completes "the set is 3D, for". */
__attribute__((format(printf, 2, 3))) void decide_on_3d(struct reading *reading, const char *format,
                                                        ...);

/* The rest is for a table of bodies. This one has a z, and gives no sign of being 2D. */
bool may_hold_spheres(const struct table *table);

/* Such a table may be flat. Whether it then leaves a mass or an inertia to be worked out from a
 * disc or a sphere, with nothing to say which. */
bool leaves_solid_open(const struct table *table);

/* Before its rows are read, and after: these refuse one that may as well be 2D as 3D. */
void check_z_is_a_place(const struct table *table);
void check_solid_is_known(const struct table *table);

/* In 2D, refuses the current row if it leaves the plane. Its radius says how far rounding may have
 * moved z. */
void check_flat(struct table *table, double radius);

#endif
