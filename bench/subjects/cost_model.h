/* The least that a stage must do, to set against the machine's limits. */
#ifndef CAROM_BENCH_SUBJECTS_COST_MODEL_H
#define CAROM_BENCH_SUBJECTS_COST_MODEL_H

#include "subject.h"

/* For each contact, over all the sweeps. A byte that is read and then written counts once, as it
 * does in the measured bandwidth. */
struct cost {
    double bytes, operations;
};

/* `streams_each_sweep` is for an order that cannot keep contacts in cache between sweeps. */
struct cost stage_cost(const struct set *set, enum timed_stage stage, int sweeps,
                       bool streams_each_sweep);

/* The memory that one sweep, or one pass over pairs, goes through. */
size_t set_footprint(const struct set *set);

#endif
