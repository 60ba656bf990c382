/* Between the caller's columns and a state. */
#ifndef CAROM_LIB_STATE_TRANSFER_H
#define CAROM_LIB_STATE_TRANSFER_H

#include "lib/columns/rows.h"
#include "state.h"

/* What a thread takes at a time. It is whole blocks for any kernel. */
enum { PIECE_ROWS = 16 * MAX_LANES };

/* One call's arguments. */
struct transfer {
    struct state *state;
    struct body_table bodies;
    struct contact_table contacts;
};

/* False if a value is out of range, or the rows no longer fit the plan. It may leave the contacts
 * to the first pass, so the transfer must last until then. */
bool state_load(struct transfer *transfer, struct dispatcher *dispatcher);

/* The last part of that. */
bool state_load_bodies(struct transfer *transfer, struct dispatcher *dispatcher);
/* Reads a prepared step's bodies once more, as they began it, if any contact may bounce. */
bool state_load_for_bounce(struct transfer *transfer, struct dispatcher *dispatcher);
/* After a load: the energy of the velocities as they were given. */
double state_energy_before(struct transfer *transfer, struct dispatcher *dispatcher);

/* For a rigid model. False, with nothing changed, if a value is out of range. */
bool state_change_biases(struct transfer *transfer, struct dispatcher *dispatcher);

/* False, with nothing written, if a result is not finite or is too large for its output. */
bool state_store(struct transfer *transfer, struct dispatcher *dispatcher);

/* False, with an error that names it, if a result is too large for its output. */
bool state_results_fit(const struct transfer *transfer, struct error *error);

/* Says why a load, a run or a store failed. It must run in the solver's floating-point mode. */
carom_status state_explain(const struct transfer *transfer, struct error *error);

#endif
