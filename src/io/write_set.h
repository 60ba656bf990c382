/* Writes a set as a folder of two tables, with digits enough to read back the same bits. */
#ifndef CAROM_IO_WRITE_SET_H
#define CAROM_IO_WRITE_SET_H

#include "base/failure.h"
#include "set/set.h"

/* With a solution, its velocities and impulses stand in for the set's. It may be null. */
bool write_set(const char *folder, const struct set *set, const struct solution *solution,
               struct failure *failure);

#endif
