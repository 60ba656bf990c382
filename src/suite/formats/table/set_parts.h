/* The tables that make up a set. */
#ifndef CAROM_SUITE_FORMATS_TABLE_SET_PARTS_H
#define CAROM_SUITE_FORMATS_TABLE_SET_PARTS_H

#include "reading.h"

/* One of a set's tables: `describe` names its columns, a format opens it, and `read` takes it in.
 */
struct set_part {
    const char *name;
    struct table (*describe)(const char *path, bool is_3d);
    bool (*read)(struct reading *reading, struct table *table, struct failure *failure);
};

extern const struct set_part set_parts[SET_PARTS];

/* The bodies choose the units, and the settings say which columns the contacts have. */
extern const size_t reading_order[SET_PARTS];
struct table table_to_read(const struct reading *reading, size_t part, const char *path);

/* Described so that the table of either space can be told. */
struct table table_to_check(size_t part, const char *path);

/* Whether a table that is open is that part of a set, and holds no more than one set would. If not,
 * the failure says why, without the path. */
bool is_set_table(struct table *table, size_t part, struct failure *failure);

#endif
