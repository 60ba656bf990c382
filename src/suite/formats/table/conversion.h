/* Brings a table's columns into the set's units. Carom has none of its own, so the first column
 * that names a unit of length, mass or time chooses it for the set. */
#ifndef CAROM_SUITE_FORMATS_TABLE_CONVERSION_H
#define CAROM_SUITE_FORMATS_TABLE_CONVERSION_H

#include "suite/formats/read_options.h"
#include "table.h"

/* Sets the table's scales, and says what they are. Refuses units that cannot be reconciled. */
bool convert_units(struct table *table, const struct unit *units[SET_BASES],
                   const struct read_options *options, struct failure *failure);

#endif
