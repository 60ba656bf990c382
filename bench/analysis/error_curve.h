/* The error of a solver's answer against the time that it took, judged alike for every solver. */
#ifndef CAROM_BENCH_ANALYSIS_ERROR_CURVE_H
#define CAROM_BENCH_ANALYSIS_ERROR_CURVE_H

#include "bench/subjects/subject.h"

enum { MOST_CURVE_POINTS = 32 };

struct error_curve {
    size_t count;
    struct curve_point {
        int sweeps;
        double seconds, residual, relative_residual;
    } points[MOST_CURVE_POINTS];
};

/* Doubles the sweeps until the subject ends with a verdict, or reaches the problem's cap. A subject
 * that is skipped on the way keeps the points that it had. */
enum readiness follow_error(struct error_curve *curve, struct subject *subject,
                            struct fixture *fixture, struct failure *failure);

#endif
