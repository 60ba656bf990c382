/* The members of the public tables, by their constants in kernels/columns.h. */
#ifndef CAROM_LIB_PERSIST_COLUMNS_H
#define CAROM_LIB_PERSIST_COLUMNS_H

#include "kernels/columns.h"

#include <carom.h>

#define BODY_OFFSET(constant, member, ...) offsetof(carom_bodies, member),
#define OUTPUT_OFFSET(constant, member) offsetof(carom_bodies, member),
#define CONTACT_OFFSET(constant, member, range) offsetof(carom_contacts, member),

static inline carom_column *body_input(carom_bodies *bodies, size_t column)
{
    static const size_t offsets[] = {EACH_BODY_COLUMN(BODY_OFFSET)};
    return (carom_column *)((char *)bodies + offsets[column]);
}

static inline carom_output *body_output(carom_bodies *bodies, size_t output)
{
    static const size_t offsets[] = {EACH_BODY_OUTPUT(OUTPUT_OFFSET)};
    return (carom_output *)((char *)bodies + offsets[output]);
}

static inline carom_column *contact_input(carom_contacts *contacts, size_t column)
{
    static const size_t offsets[] = {EACH_CONTACT_COLUMN(CONTACT_OFFSET)};
    return (carom_column *)((char *)contacts + offsets[column]);
}

#endif
