/* A LAMMPS dump: frames, each of some items and then its atoms. */
#ifndef CAROM_SUITE_FORMATS_LAMMPS_DUMP_H
#define CAROM_SUITE_FORMATS_LAMMPS_DUMP_H

#include "suite/formats/atoms/atom_file.h"

/* Looks at the first lines of a text. */
bool is_lammps_dump(const char *text);

atom_file_reader read_lammps_dump;

#endif
