/* The atom types of a LAMMPS data file, which carry the masses of atoms with no density. Their
 * section may come before or after the atoms. */
#ifndef CAROM_SUITE_FORMATS_LAMMPS_TYPES_H
#define CAROM_SUITE_FORMATS_LAMMPS_TYPES_H

#include "atoms.h"

/* It is checked only once an atom takes it. */
struct type_mass {
    double value;
    size_t line;
};

/* Start it zeroed, and set `count`. An array is null until it is read. */
struct atom_types {
    size_t count;
    struct type_mass *mass;
    uint32_t *of_atom, *of_label; /* from 0 */
    struct set named;             /* holds only the labels, as its ids */
    struct ids labels;
};

/* Each starts at its section's heading. */
bool types_read_labels(struct atom_types *types, struct atom_file *source, struct failure *failure);
bool types_read_masses(struct atom_types *types, struct atom_file *source, struct failure *failure);

/* Makes room for the types of the rows that have just been opened, if they have any. */
bool types_begin_atoms(struct atom_types *types, const struct atom_file *source,
                       struct failure *failure);
bool types_record_atom(struct atom_types *types, const struct atom_file *source,
                       struct failure *failure);

bool types_assign_masses(const struct atom_types *types, const struct reading *reading,
                         struct failure *failure);
void types_release(struct atom_types *types);

#endif
