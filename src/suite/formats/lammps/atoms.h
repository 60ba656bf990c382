/* What LAMMPS's dumps and data files share: the names of columns, and what goes unsaid. */
#ifndef CAROM_SUITE_FORMATS_LAMMPS_ATOMS_H
#define CAROM_SUITE_FORMATS_LAMMPS_ATOMS_H

#include "suite/formats/atoms/atom_file.h"

/* The names have blanks or commas between. */
void lammps_name_columns(struct atom_file *source, const char *names);

/* Takes the rows in as the set's bodies. */
void lammps_read_atoms(struct atom_file *source);

void lammps_assume_mass(struct atom_file *source, bool has_density);

/* Gives the set the length and the time of a style of units, such as cgs, which opens the text. */
void lammps_use_units(struct atom_file *source, const char *style);

#endif
