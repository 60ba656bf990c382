/* Whether a plug-in's answer may have a time. After a few sweeps no solver meets a tolerance, and
 * each stops somewhere else, so these hold it only to what any honest solver does. Each takes an
 * answer whose numbers are finite. */
#ifndef CAROM_BENCH_SUBJECTS_PLUGINS_JUDGEMENT_H
#define CAROM_BENCH_SUBJECTS_PLUGINS_JUDGEMENT_H

#include "handover.h"

/* The impulses are in the cone, the velocities follow from them, and they take energy out. Pairs
 * must be solved. */
bool judge_impulses(struct handover *given, int sweeps, struct answer *answer);

/* A step has no residual. The deviation is its velocities' distance from ours, as a share of the
 * distance with no contacts at all, and must be well under 1. Any movements and warm start that it
 * writes must be of a size that the speeds explain. */
bool judge_step(struct handover *given, struct answer *answer, double *deviation);

/* For the set of simple_impacts.h, on which every solver must come close to Carom. */
bool judge_impacts(struct handover *given);

/* An engine gives no impulses, so it must only take energy out. Its residual is the fastest
 * approach that it leaves at any of the set's contacts. */
bool judge_velocities(struct handover *given, struct answer *answer);

/* After an engine has run a scene: it moved, but not too far, held something up, and gained no
 * more energy than its walls can give. */
bool judge_scene(struct handover *given, const struct scene *scene);

#endif
