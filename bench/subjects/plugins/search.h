/* A plug-in's tests of error are not ours. So the count of iterations that meets the tolerance is
 * found first, off the clock, and it is then timed on just that many. */
#ifndef CAROM_BENCH_SUBJECTS_PLUGINS_SEARCH_H
#define CAROM_BENCH_SUBJECTS_PLUGINS_SEARCH_H

#include "handover.h"

/* Goes on from `so_far`, which a plug-in that can resume must have just solved up to. */
bool search(struct handover *handover, int cap, struct attempt *so_far);

/* Sets the attempt's answer and verdict from what the plug-in has now. */
bool judge_attempt(struct handover *handover, struct attempt *attempt);

/* For one solve: the lesser of --peer-time and any time limit. */
double seconds_allowed(const struct problem *problem);

/* Past the time limit it has failed to solve the problem, and this is true. If --peer-time came
 * first it is only skipped, for the reason that this gives. */
bool note_lateness(const struct problem *problem, struct attempt *attempt, struct failure *failure);

#endif
