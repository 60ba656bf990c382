/* The table of contacts. */
#ifndef CAROM_SUITE_FORMATS_TABLE_CONTACTS_TABLE_H
#define CAROM_SUITE_FORMATS_TABLE_CONTACTS_TABLE_H

#include "reading.h"

struct table contacts_table(const char *path);
bool check_contacts_header(const struct table *table, struct failure *failure);
bool read_contacts_table(struct reading *reading, struct table *table, struct failure *failure);

#endif
