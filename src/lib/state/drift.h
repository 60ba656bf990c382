/* Sweeps round impulses and velocities apart. A body's drift is the velocity that its kick and its
 * impulses give it, less the one that the state holds. It is worked out in doubles, on one thread
 * and in an order that the ordering decides, so it is the same on every variant. All ranks make
 * these calls, and get the same bounds. */
#ifndef CAROM_LIB_STATE_DRIFT_H
#define CAROM_LIB_STATE_DRIFT_H

#include "transfer.h"

struct drift {
    double along[MOST_VELOCITIES]; /* x, y and z, and then about them */
    double longest_arm;
    bool is_touched; /* others have none, for their rounding harms no contact */
};

/* Buffers of the state's history. */
enum { HISTORY_DRIFT, HISTORY_SNAPSHOT, HISTORY_OF_METHOD };

/* Of each body, and of the world. */
static inline struct drift *state_drift(const struct state *state)
{
    return state->history.buffers[HISTORY_DRIFT].data;
}

/* Where an axis of the set's own space lies in `along`. A 2D body turns about z. */
static inline size_t drift_place(const struct space *space, size_t axis)
{
    return axis < space->dimensions ? axis : axis + (MOST_VELOCITIES - space->velocities);
}

/* The first half of a measurement, which leaves each body's impulse and its moment in `along`. */
void drift_sum_impulses(const struct transfer *transfer);

/* These two return a bound on the drift between the bodies of any contact. */
double drift_measure(const struct transfer *transfer);
/* Adds the drift that was measured to the velocities, which leaves only their rounding. An
 * earlier copy of them, if not null, gets the same, so that this does not pass for a sweep's
 * change. */
double drift_remove(const struct state *state, real *earlier);

/* A closer bound, which leaves out contacts that bear no load, and the slip of those that slide. */
double drift_where_it_matters(const struct transfer *transfer);

#endif
