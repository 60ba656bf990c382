/* From the caller's tables to their model, and from each row to its kind. */
#ifndef CAROM_LIB_KIND_CLASSIFY_H
#define CAROM_LIB_KIND_CLASSIFY_H

#include "kind.h"
#include "lib/columns/rows.h"

/* Sets the contacts' model and kinds, and refuses columns that the model would ignore. */
carom_status take_model(bool steps, const struct body_table *bodies, size_t tables,
                        struct contact_table *contacts, struct error *error);

/* Always an error. */
carom_status refuse_model(const struct model *model, enum precision precision, struct error *error);

/* Those that a row could be. There are none if the build lacks the model. */
unsigned kinds_for(const struct model *model, const struct contact_table *contacts);

/* The kind that joins rows of the table's kinds, as a mask, or 0. */
unsigned joining_kind(const struct contact_table *contacts);

/* It gets the rows that no other finds. */
static inline size_t first_kind(unsigned kinds)
{
    return (size_t)__builtin_ctz(kinds);
}

static inline bool are_several(unsigned kinds)
{
    return kinds & (kinds - 1);
}

static inline const struct kind_loops *loops_for(const struct kernel *kernel,
                                                 const struct model *model,
                                                 enum precision precision, size_t kind)
{
    return kernel->loops->of[precision][model->index][kind];
}

void classify_rows(unsigned kinds, const struct contact_rows *rows, struct chunk chunk,
                   uint8_t *restrict row_kind);

/* False if a row has both a radius and an arm. */
bool have_one_geometry(const struct space *space, const struct contact_rows *rows,
                       struct chunk chunk);

#endif
