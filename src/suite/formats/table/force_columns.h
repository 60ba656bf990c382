/* The columns that a solve for forces adds to a set's tables. No solver reads them, and they would
 * be stale after any other solve, so reading drops them. */
#ifndef CAROM_SUITE_FORMATS_TABLE_FORCE_COLUMNS_H
#define CAROM_SUITE_FORMATS_TABLE_FORCE_COLUMNS_H

#include "table.h"

enum { KEY_LOADED_CONTACTS, KEY_VOLUME, KEY_STRESS };
enum { KEY_FORCE_REGIME, KEY_FORCE_N, KEY_FORCE_T, KEY_FORCE, KEY_POINT = KEY_FORCE + MOST_AXES };
enum { FORCE_KEYS = KEY_POINT + MOST_AXES };

/* Of the bodies and of the contacts. */
extern const struct key force_keys[PART_CONTACTS + 1][SPACE_COUNT][FORCE_KEYS];

/* Unless the table has all that Carom always writes, such names are the user's own. */
void force_columns_drop(struct table *table);

#endif
