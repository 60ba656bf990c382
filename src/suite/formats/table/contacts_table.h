/* The table of contacts. */
#ifndef CAROM_SUITE_FORMATS_TABLE_CONTACTS_TABLE_H
#define CAROM_SUITE_FORMATS_TABLE_CONTACTS_TABLE_H

#include "reading.h"

/* After the set's own columns. The last are the totals that a step gave, in the order of a warm
 * start. */
enum {
    KEY_A = CONTACT_COLUMNS,
    KEY_B,
    KEY_COLOUR,
    KEY_REGIME,
    KEY_STEP_IMPULSE,
    CONTACT_KEYS = KEY_STEP_IMPULSE + MOST_WARM_IMPULSES
};

/* Unless the set is a step, columns with the names of a step's are the user's own. */
void leave_step_columns(struct table *table);

struct table contacts_table(const char *path, bool is_3d);
bool check_contacts_header(const struct table *table, const struct space *space,
                           struct failure *failure);
bool read_contacts_table(struct reading *reading, struct table *table, struct failure *failure);

#endif
