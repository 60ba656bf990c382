/* What the public calls do more when a solver is one of several ranks. For a lone process, these do
 * nothing. */
#ifndef CAROM_LIB_API_RANKS_H
#define CAROM_LIB_API_RANKS_H

#include "solver.h"

enum collective { COLLECTIVE_PLAN, COLLECTIVE_SOLVE, COLLECTIVE_STEP };

/* Follows the opening of the tables. Only a step has a `dt`. */
carom_status join_call(carom_solver *solver, enum collective call, double dt,
                       struct body_table *bodies, struct contact_table *contacts);

/* The last act of those calls, however far they got. */
carom_status leave_call(carom_solver *solver, carom_status status);

#endif
