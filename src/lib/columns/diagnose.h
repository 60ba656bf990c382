/* Kernels say only that something was wrong. These slow paths find the first such place. Each
 * returns CAROM_OK if it finds nothing, and must run in the solver's floating-point mode. */
#ifndef CAROM_LIB_COLUMNS_DIAGNOSE_H
#define CAROM_LIB_COLUMNS_DIAGNOSE_H

#include "tables.h"

carom_status diagnose_body(const struct body_table *table, size_t row, struct error *error);
carom_status diagnose_contact(const struct contact_table *table, size_t row, struct error *error);
carom_status diagnose_indices(const struct contact_table *table, size_t row, size_t bodies,
                              struct error *error);

/* One contact with its two bodies. */
struct contact_in_tables {
    const struct body_table *a, *b;
    const struct contact_table *contacts;
    size_t row_a, row_b, row;
    real bounce_below;
};

/* Always an error: this contact is known to overflow. */
carom_status report_overflow(size_t row, struct error *error);

/* Whether the contact overflows when it is solved alone. */
carom_status diagnose_overflow(struct contact_in_tables impact, struct error *error);

#endif
