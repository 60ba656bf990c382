/* For a solver that has one precision, and one kind of contact at a time. */
#ifndef CAROM_BENCH_SUBJECTS_RECAST_H
#define CAROM_BENCH_SUBJECTS_RECAST_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

/* What a solver reads of a set, widened or rounded, and room for its answer. If the set
 * mixes kinds, all its contacts have arms here. */
struct recast {
    struct set set;
    struct solution solution;
};

/* Close it either way. */
bool recast_open(struct recast *recast, const struct set *set, enum precision precision,
                 struct failure *failure);
void recast_close(struct recast *recast);

#endif
