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
double mean_of(const double *values, size_t count);

struct estimate estimate_median(const double *values, size_t count);

/* The chance that the interval of so many values holds the true median. */
double median_confidence(size_t count);

/* Of the ratios within each round, so that drift between rounds cancels. */
struct estimate estimate_ratio(const double *numerators, const double *denominators, size_t count);

/* Times within this share of each other are tied. */
#define TIE_BAND 0.02

/* What the interval of a ratio shows. It is a tie only if all of it lies in the band. One that
 * holds 1 and leaves the band is undecided, as is the ratio in a single round. */
enum standing { STANDING_UNDECIDED, STANDING_TIE, STANDING_AHEAD, STANDING_BEHIND };

enum standing standing_of(struct estimate speed_up);
const char *standing_name(enum standing standing);

#endif
