/* The tables that make up a set. */
#ifndef CAROM_SUITE_FORMATS_TABLE_SET_PARTS_H
#define CAROM_SUITE_FORMATS_TABLE_SET_PARTS_H

#include "reading.h"

/* One of a set's tables: `describe` names its columns, a format opens it, and `read` takes it in.
 */
struct set_part {
    const char *name;
    struct table (*describe)(const char *path);
    bool (*read)(struct reading *reading, struct table *table, struct failure *failure);
};

/* In the order of reading. Only the bodies must be there. */
enum { PART_BODIES, PART_CONTACTS, PART_BOX, PART_SETTINGS, SET_PARTS };
extern const struct set_part set_parts[SET_PARTS];

#endif
