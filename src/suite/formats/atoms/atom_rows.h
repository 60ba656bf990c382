/* The rows of a file of atoms, as a table of bodies. */
#ifndef CAROM_SUITE_FORMATS_ATOMS_ATOM_ROWS_H
#define CAROM_SUITE_FORMATS_ATOMS_ATOM_ROWS_H

#include "atom_file.h"
#include "suite/formats/table/bodies_table.h"

/* Starts on that many rows, with no columns yet. */
bool atom_rows_begin(struct atom_file *source, size_t rows, struct failure *failure);

/* Has a field carried along as the user's own. Unless it is expected, a warning will name it. */
bool atom_rows_add_extra(struct atom_file *source, const char *name, int field, bool is_expected,
                         struct failure *failure);

#endif
