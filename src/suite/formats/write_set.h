/* Writes a set so that it reads back with the same bits: as HDF5 if the path ends in .h5 or .hdf5,
 * and otherwise as a folder of tables. A path that ends in .fclib, .fclib.h5 or .fclib.hdf5 gets
 * the set's problem instead, and a folder gets only the answer to a local one. Only another set is
 * ever replaced. */
#ifndef CAROM_SUITE_FORMATS_WRITE_SET_H
#define CAROM_SUITE_FORMATS_WRITE_SET_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

struct output_table;

/* With a solution, its velocities and impulses stand in for the set's, except in FCLIB, which holds
 * both. It may be null. */
bool write_set(const char *path, const struct set *set, const struct solution *solution,
               struct failure *failure);

/* The same, after a solve whose bounce_below may not be the set's own. FCLIB's w depends on it. */
bool write_solved_set(const char *path, const struct set *set, const struct solution *solution,
                      double bounce_below, struct failure *failure);

/* The tables that those write, one for each part. They borrow `shown`, which borrows the set's
 * columns. */
void describe_solved_set(struct output_table *tables, struct set *shown, const struct set *set,
                         const struct solution *solution);

/* Whether the path would get a set in HDF5. */
bool names_hdf5_set(const char *path);

/* Finds what would stop that, without writing, so that long work can fail before it starts. */
bool write_set_is_possible(const char *path, struct failure *failure);

/* Likewise, once the set has been loaded. */
bool write_set_suits(const char *path, const struct set *set, bool is_solved,
                     struct failure *failure);

#endif
