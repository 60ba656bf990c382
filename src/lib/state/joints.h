/* Joints that work on a state's bodies where they lie. Before their turn, the step's work on the
 * bodies leaves a copy in the network's `before_joints`. */
#ifndef CAROM_LIB_STATE_JOINTS_H
#define CAROM_LIB_STATE_JOINTS_H

#include "state.h"

static inline carom_body_arrays joints_view(const struct state *state)
{
    return (carom_body_arrays){state->network.state, state->network.moves,
                               precision_type(state->precision), state->plan.number,
                               body_reals(state) / NUMBER_SCALE};
}

/* Follows their turn, and keeps what they did out of the next warm start. On false, the error names
 * what they spoiled, unless the bodies had overflowed already. */
bool joints_accept(struct state *state, struct dispatcher *dispatcher, struct error *error);

#endif
