/* A LAMMPS data file: a title, a header, and then sections, of which we need four. */
#ifndef CAROM_SUITE_FORMATS_LAMMPS_DATA_H
#define CAROM_SUITE_FORMATS_LAMMPS_DATA_H

#include "suite/formats/atoms/atom_file.h"

/* Looks at the first lines of a text. */
bool is_lammps_data(const char *text);

atom_file_reader read_lammps_data;

#endif
