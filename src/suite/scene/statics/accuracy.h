/* How far a solve must go for its forces to be trusted. */
#ifndef CAROM_SUITE_SCENE_STATICS_ACCURACY_H
#define CAROM_SUITE_SCENE_STATICS_ACCURACY_H

#include "forces.h"

/* What was given, with a tolerance and a cap that suit forces where those were not. */
struct settings given_for_forces(struct settings given, const struct set *set);

/* The residual at which the compliance has picked the forces. It is 0 if a loaded contact is rigid.
 */
double residual_for_unique_forces(const struct set *set, const struct balance *balance);

#endif
