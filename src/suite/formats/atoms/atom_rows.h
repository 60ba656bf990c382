/* The rows of a file of atoms, as a table of bodies. */
#ifndef CAROM_SUITE_FORMATS_ATOMS_ATOM_ROWS_H
#define CAROM_SUITE_FORMATS_ATOMS_ATOM_ROWS_H

#include "atom_file.h"
#include "suite/formats/table/bodies_table.h"

/* Starts on that many rows, with no columns yet. */
bool atom_rows_begin(struct atom_file *source, size_t rows, struct failure *failure);

/* Decides whether the set is 3D, and then has the file where it was. `open` starts on the rows that
 * follow the current line. `look_further`, which may be null, runs if they are flat. */
typedef bool atom_rows_step(struct atom_file *source, const void *context, struct failure *failure);
bool atom_rows_find_dimensions(struct atom_file *source, atom_rows_step *open,
                               atom_rows_step *look_further, const void *context,
                               struct failure *failure);

/* Has a field carried along as the user's own. Unless it is expected, a warning will name it. */
bool atom_rows_add_extra(struct atom_file *source, const char *name, int field, bool is_expected,
                         struct failure *failure);

#endif
