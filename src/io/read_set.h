/* Reads a set's two tables. It checks what only a reader can; the library checks the ranges. */
#ifndef CAROM_IO_READ_SET_H
#define CAROM_IO_READ_SET_H

#include "base/failure.h"
#include "ids.h"

struct read_report {
    char ignored[512]; /* "path: heading, heading", or "" */
};

/* `columns` names the fields of a file with no header, and may be null. `radius` fills in a
 * missing column, unless it is NaN. */
bool read_bodies_table(struct ids *ids, const char *path, const char *columns, double radius,
                       struct read_report *report, struct failure *failure);

bool read_contacts_table(const struct ids *ids, const char *path, struct read_report *report,
                         struct failure *failure);

#endif
