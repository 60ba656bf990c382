/* The compliance and the tolerance that give forces which can be trusted. */
#ifndef CAROM_SUITE_SCENE_STATICS_ACCURACY_H
#define CAROM_SUITE_SCENE_STATICS_ACCURACY_H

#include "suite/set/set.h"
#include "suite/util/failure.h"

/* The one at which the contacts give way by about that share of the motion that they stop, to one
 * digit. It takes a rough solve of the rigid set, and is 0 if that needs no impulse. */
bool choose_compliance(const struct set *set, double give, double *compliance,
                       struct failure *failure);

/* A packing on soft springs sinks during the kick, and its inertia takes a share of the weight. On
 * stiff ones it takes a hundred times as many sweeps. So this lets it sink a few times, and keeps
 * the springs' stretch as their bias and surface speed. The forces are then those of very stiff
 * springs. The set must be at rest, with contacts that share one compliance. */
bool preload_contacts(struct set *set, struct failure *failure);

/* The residual at which a compliance has settled each impulse within about 2% of the mean. */
double residual_to_settle(double compliance, double mean_impulse);

/* Adds a tolerance and a cap where those were not given. With a compliance, it too takes a rough
 * solve. */
bool complete_for_forces(struct settings *given, const struct set *set, struct failure *failure);

#endif
