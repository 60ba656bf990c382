#include "error_curve.h"

#include "bench/harness/statistics.h"
#include "suite/util/progress.h"
#include "suite/util/text.h"

/* A short solve is repeated, for the first finds cold caches and sleeping threads. */
static enum readiness measure_point(struct curve_point *point, struct subject *subject,
                                    struct fixture *fixture, int cap, struct failure *failure)
{
    const double short_seconds = 0.05;
    const struct attempt *reached = &subject->reached;
    double seconds[3];
    size_t count = 0;
    do {
        const enum readiness readiness = subject->attempt(subject, fixture, cap, failure);
        if (readiness != SUBJECT_READY)
            return readiness;
        seconds[count++] = reached->seconds;
    } while (count < COUNT_OF(seconds) && reached->seconds < short_seconds);
    *point = (struct curve_point){reached->sweeps,
                                  count == 2 ? seconds[1] : estimate_median(seconds, count).median,
                                  reached->answer.residual, reached->answer.relative_residual};
    return SUBJECT_READY;
}

enum readiness follow_error(struct error_curve *curve, struct subject *subject,
                            struct fixture *fixture, struct failure *failure)
{
    const int most = fixture->problem.settings.sweeps;
    curve->count = 0;
    for (int cap = 1; curve->count<MOST_CURVE_POINTS; cap = cap> most / 2 ? most : 2 * cap) {
        struct curve_point point;
        progress_show("converging", (size_t)cap, (size_t)most);
        const enum readiness readiness = measure_point(&point, subject, fixture, cap, failure);
        if (readiness != SUBJECT_READY)
            return readiness;
        if (curve->count > 0 && point.sweeps <= curve->points[curve->count - 1].sweeps)
            break;
        curve->points[curve->count++] = point;
        if (cap >= most || point.sweeps < cap ||
            subject->reached.verdict == CAROM_VERDICT_CONVERGED)
            break;
    }
    return SUBJECT_READY;
}
