/* Kernels say only that something was wrong. These slow paths find the first such place. Each
 * returns CAROM_OK if it finds nothing, and must run in the solver's floating-point mode. */
#ifndef CAROM_LIB_STATE_DIAGNOSE_H
#define CAROM_LIB_STATE_DIAGNOSE_H

#include "lib/kind/classify.h"

carom_status diagnose_body(const struct body_table *table, size_t row, struct error *error);
carom_status diagnose_contact(const struct contact_table *table, size_t row, struct error *error);
carom_status diagnose_indices(const struct contact_table *table, size_t row,
                              const struct body_table *bodies, struct error *error);

/* The bias, the surface speed and both restitutions. */
bool offsets_are_in_range(const struct space *space, const struct contact_rows *rows,
                          struct chunk chunk);

size_t kind_of_row(const struct contact_table *table, unsigned kinds, size_t row);

bool is_world(const struct contact_table *table, const carom_column *end, size_t row);

/* A contact's body, or the table's index for the world. It must be in range. */
int64_t contact_index(const struct contact_table *table, const carom_column *end, size_t row);

/* Whether a row with good indices has those that it had when planned. */
carom_status diagnose_ends(const struct contact_table *table, size_t row, int64_t old_a,
                           int64_t old_b, struct error *error);

/* One contact with its two bodies. */
struct contact_in_tables {
    const struct body_table *a, *b;
    const struct contact_table *contacts;
    size_t row_a, row_b, row; /* a body's is SIZE_MAX for the world */
    double bounce_below;
};

/* Always an error: this contact is known to overflow. */
carom_status report_overflow(size_t row, enum precision precision, struct error *error);

/* Whether the contact overflows when it is solved alone. */
carom_status diagnose_overflow(struct contact_in_tables impact, struct error *error);

#endif
