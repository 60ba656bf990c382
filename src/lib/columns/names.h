/* The columns' names, as carom.h, messages and files spell them. */
#ifndef CAROM_LIB_COLUMNS_NAMES_H
#define CAROM_LIB_COLUMNS_NAMES_H

#include "kernels/columns.h"

extern const char *const body_column_names[BODY_COLUMNS];
extern const char *const contact_column_names[CONTACT_COLUMNS];
extern const char *const body_output_names[BODY_OUTPUTS];
extern const char *const contact_output_names[CONTACT_OUTPUTS];

#endif
