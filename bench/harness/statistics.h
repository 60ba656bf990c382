/* Medians with intervals that assume nothing about the noise. */
#ifndef CAROM_BENCH_HARNESS_STATISTICS_H
#define CAROM_BENCH_HARNESS_STATISTICS_H

#include <stddef.h>

enum { MOST_REPETITIONS = 200 };

/* The interval holds the true median 95 times in 100. With under 6 values it is their range,
 * which holds it less often. */
struct estimate {
    double median, low, high;
};

void sort_values(double *values, size_t count);

struct estimate estimate_median(const double *values, size_t count);

/* Of the ratios within each round, so that drift between rounds cancels. */
struct estimate estimate_ratio(const double *numerators, const double *denominators, size_t count);

#endif
