/* The caller's structs, checked and turned into arrays of columns in the kernels' order. */
#ifndef CAROM_LIB_COLUMNS_TABLES_H
#define CAROM_LIB_COLUMNS_TABLES_H

#include "columns.h"
#include "error.h"
#include "kernels/interface.h"
#include "names.h"
#include "space.h"
#include "splice.h"

/* The columns point into the caller's struct, so a table lasts for one call. */
struct body_table {
    const char *name;
    size_t count;
    const carom_column *in[BODY_COLUMNS];
    const carom_output *out[BODY_OUTPUTS];
    const carom_column *used, *id;
    column_mask given, wanted; /* masks of the inputs and the outputs that are present */
    const struct space *space;
    enum precision precision; /* in which it is read */
};

struct contact_table {
    size_t count;
    const carom_column *a, *b, *colour, *in[CONTACT_COLUMNS];
    const carom_output *out[CONTACT_OUTPUTS];
    int64_t world; /* the index that stands for it; CAROM_NO_WORLD at first */
    column_mask given, wanted;
    const struct space *space;
    enum precision precision;
    bool has_tensors;            /* on their bodies */
    const struct splice *splice; /* null if the rows are the caller's */
    /* take_model sets these. The mask has a bit for each kind that a row could be. */
    const struct model *model;
    unsigned kinds;
};

/* What is checked alike in every table. */
struct listing {
    const char *table;
    size_t count;
    const carom_column *const *in;
    const carom_output *const *out;
    const char *const *input_names, *const *output_names;
    column_mask given, wanted;
};

/* A struct's size in the release that brought it. Later members count only if `size` covers them.
 */
#define SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

carom_status struct_check(const void *data, size_t least, size_t known, const char *table,
                          struct error *error);
carom_status columns_check(struct listing list, column_mask required, struct error *error);
carom_status indices_check(const carom_column *column, const char *table, const char *name,
                           struct error *error);

/* Without their indices, and so without bodies. */
carom_status contact_table_open(struct contact_table *table, const carom_contacts *contacts,
                                enum precision precision, struct error *error);
carom_status network_tables_open(struct body_table *body_table, struct contact_table *contact_table,
                                 const carom_bodies *bodies, const carom_contacts *contacts,
                                 enum precision precision, struct error *error);
carom_status pair_tables_open(struct body_table sides[2], struct contact_table *contacts,
                              const carom_pairs *pairs, enum precision precision,
                              struct error *error);
/* Refuses a solve whose results would go nowhere. For a network, `a` and `b` are one table. */
carom_status outputs_check(const struct body_table *a, const struct body_table *b,
                           const struct contact_table *contacts, struct error *error);
/* Checks that an outcome, which may be null, can be filled in. */
carom_status outcome_check(const carom_outcome *outcome, struct error *error);

/* Masks of the outputs that are floats, where the results are doubles. */
column_mask narrow_body_outputs(const struct body_table *table);
column_mask narrow_contact_outputs(const struct contact_table *table);

/* How many of a chunk's rows come before the first with a result too large for one of these narrow
 * outputs. If there is such a row, `error` names it, unless that is null. */
size_t bodies_that_fit(const struct body_table *table, column_mask narrow, real *const *results,
                       struct chunk chunk, struct error *error);
size_t contacts_that_fit(const struct contact_table *table, column_mask narrow,
                         real *const *results, struct chunk chunk, struct error *error);

static inline bool has_warm_start(const struct contact_table *table)
{
    return table->given & WARM_COLUMNS;
}

static inline bool mixes_geometries(const struct contact_table *table)
{
    return (table->given & ROUND_COLUMNS) && (table->given & ARM_COLUMNS);
}

void drop_warm_start(struct contact_table *table);

static inline bool has_tensors(const struct body_table *table)
{
    return table->given & TENSOR_COLUMNS;
}

#endif
