/* What momentum keeps beside the state: copies of its bodies, and of its impulses. */
#ifndef CAROM_LIB_METHOD_HISTORY_H
#define CAROM_LIB_METHOD_HISTORY_H

#include "method.h"

#include "lib/state/drift.h"

enum history {
    KICKED = HISTORY_OF_METHOD, /* the bodies before any impulse */
    EARLIER_BODIES,             /* of the sweep before */
    EARLIER_IMPULSES,
    /* Only a solve that is long enough for the safeguard has the rest. */
    SUMMED_BODIES, /* see dynamic_relaxation.h */
    BEST_BODIES,
    BEST_IMPULSES
};

static inline real *kept(const struct state *state, enum history which)
{
    return state->history.buffers[which].data;
}

bool history_reserve(struct state *state, bool has_safeguard);
void history_begin(struct state *state, struct dispatcher *dispatcher);

void copy_bodies(const struct iteration *iteration, real *to, const real *from);

void keep_as_best(const struct iteration *iteration);
/* It leaves no momentum. */
void return_to_best(const struct iteration *iteration);

#endif
