/* XYZ files: frames, each of a count, a comment and the atoms. In extended XYZ, as ASE and OVITO
 * write it, the comment gives the box and names the columns. */
#ifndef CAROM_SUITE_FORMATS_XYZ_READ_H
#define CAROM_SUITE_FORMATS_XYZ_READ_H

#include "suite/formats/atoms/atom_file.h"

/* Looks at the first lines of a text. */
bool is_xyz(const char *text);

atom_file_reader read_xyz;

#endif
