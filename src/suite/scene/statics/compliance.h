/* A compliance that picks one set of forces, and leaves the bodies all but rigid. */
#ifndef CAROM_SUITE_SCENE_STATICS_COMPLIANCE_H
#define CAROM_SUITE_SCENE_STATICS_COMPLIANCE_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

/* The one at which the contacts give way by about a thousandth of the motion that they stop, to one
 * digit. It takes a rough solve of the rigid set, and is 0 if that needs no impulse. */
bool choose_compliance(const struct set *set, double *compliance, struct failure *failure);

#endif
