/* The caller's structs, checked and turned into arrays of columns in the kernels' order. */
#ifndef CAROM_LIB_COLUMNS_TABLES_H
#define CAROM_LIB_COLUMNS_TABLES_H

#include "columns.h"
#include "error.h"
#include "kernels/interface.h"
#include "names.h"

/* The columns point into the caller's struct, so a table lasts for one call. */
struct body_table {
    const char *name;
    size_t count;
    const carom_column *in[BODY_COLUMNS];
    const carom_output *out[BODY_OUTPUTS];
};

struct contact_table {
    size_t count;
    enum form form;
    const carom_column *a, *b, *in[CONTACT_COLUMNS];
    const carom_output *out[CONTACT_OUTPUTS];
};

carom_status network_tables_open(struct body_table *body_table, struct contact_table *contact_table,
                                 const carom_bodies *bodies, const carom_contacts *contacts,
                                 struct error *error);
carom_status pair_tables_open(struct body_table sides[2], struct contact_table *contacts,
                              const carom_pairs *pairs, struct error *error);
/* Refuses a solve whose results would go nowhere. For a network, `a` and `b` are one table. */
carom_status outputs_check(const struct body_table *a, const struct body_table *b,
                           const struct contact_table *contacts, struct error *error);
/* Checks that an outcome, which may be null, can be filled in. */
carom_status outcome_check(const carom_outcome *outcome, struct error *error);

bool has_warm_start(const struct contact_table *table);

/* A kernel's view of a chunk, with room for the columns that it cannot use in place. */
struct body_buffers {
    chunk_buffer in[BODY_COLUMNS], out[BODY_OUTPUTS];
};

struct contact_buffers {
    chunk_buffer in[CONTACT_COLUMNS], out[CONTACT_OUTPUTS];
};

void read_bodies(const struct body_table *table, struct chunk chunk, struct body_buffers *buffers,
                 struct body_rows *rows);
void read_contacts(const struct contact_table *table, struct chunk chunk,
                   struct contact_buffers *buffers, struct contact_rows *rows);

/* Sets fixed[k] for each row of the chunk, from its inverse masses. */
void flag_fixed(const real *inv_mass, const real *inv_inertia, size_t count, uint8_t *fixed);

/* Writes results, but gives fixed bodies their input back, with all its digits. */
void write_bodies(const struct body_table *table, size_t first, size_t count,
                  const struct body_rows *rows, const uint8_t *fixed);

#endif
