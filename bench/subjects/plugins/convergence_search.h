/* A plug-in's tests of error are not ours. So the count of iterations that meets the tolerance is
 * found first, untimed, and it is then timed on just that many. */
#ifndef CAROM_BENCH_SUBJECTS_PLUGINS_CONVERGENCE_SEARCH_H
#define CAROM_BENCH_SUBJECTS_PLUGINS_CONVERGENCE_SEARCH_H

#include "handover.h"

/* Goes on from `so_far` until the answer meets the tolerance, or up to the cap. The plug-in must be
 * open and restored, or have been left by an earlier search. It is skipped if it runs out of time.
 */
enum readiness search_for_convergence(struct handover *handover, struct fixture *fixture, int cap,
                                      struct attempt *so_far, struct failure *failure);

#endif
