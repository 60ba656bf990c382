/* The error of a solver's answer against the time that it took, judged alike for every solver. */
#ifndef CAROM_BENCH_ANALYSIS_ERROR_CURVE_H
#define CAROM_BENCH_ANALYSIS_ERROR_CURVE_H

#include "bench/subjects/subject.h"

#include <jansson.h>

/* Doubles the sweeps until the subject meets the tolerance or reaches the problem's cap, and adds a
 * point for each solve. A subject that is skipped on the way keeps the points that it had. */
enum readiness follow_error(json_t *points, struct subject *subject, struct fixture *fixture,
                            struct failure *failure);

/* Two such lists as one, whose keys begin with coloured_ and input_. */
json_t *compare_orders(const json_t *coloured, const json_t *in_input_order);

#endif
