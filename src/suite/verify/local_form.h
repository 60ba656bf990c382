/* Takes the bodies out of a set: W = H'M^-1 H + compliance. */
#ifndef CAROM_SUITE_VERIFY_LOCAL_FORM_H
#define CAROM_SUITE_VERIFY_LOCAL_FORM_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

/* Fills `local`, which the caller releases even on failure. It has the set's name, precision,
 * capture and warm start, and its contacts in their order, with the unknowns of posed_contact.h.
 * One that is locked gets a unit block and no q, and so no impulse. A step is refused, and so is a
 * W that will not fit in memory. */
bool local_form_of(struct set *local, const struct set *set, double bounce_below,
                   struct failure *failure);

/* The same in any precision. A single set's W loses nothing in double. */
bool local_form_in(enum precision precision, struct set *local, const struct set *set,
                   double bounce_below, struct failure *failure);

#endif
