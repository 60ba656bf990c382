/* A network's load and store: each member of the team moves its share of the caller's rows. */
#ifndef CAROM_LIB_API_TRANSFER_H
#define CAROM_LIB_API_TRANSFER_H

#include "solver.h"

/* One call's arguments, which its team shares. */
struct job {
    carom_solver *solver;
    struct body_table bodies;
    struct contact_table contacts;
};

/* These hold barriers, and give all members the same answer. */

/* False if a value is out of range, or the rows no longer fit the plan. */
bool transfer_load(const struct job *job, struct member *self);
/* False, with nothing written, if a result is not finite. */
bool transfer_store(const struct job *job, struct member *self);

/* Says why a job failed. It must run in the solver's floating-point mode. */
carom_status transfer_explain(const struct job *job);

#endif
