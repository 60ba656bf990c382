/* Intervals for a ratio of times that assume nothing about the shape of the noise. */
#ifndef CAROM_BENCH_COMPARE_INFERENCE_H
#define CAROM_BENCH_COMPARE_INFERENCE_H

#include "bench/harness/statistics.h"

/* Positive numbers, kept in order. */
struct sample {
    double *values;
    size_t count, room;
};

void sample_add(struct sample *sample, double value);
void sample_release(struct sample *sample);
/* NaN if it is empty. */
double sample_median(const struct sample *sample);

/* `risk` is the chance that an interval misses the truth. Where the values are too few to say
 * anything at that risk, the interval runs from 0 to infinity. */

/* Of the median of independent ratios. The risk covers every count at once, so the caller may look
 * after each value and stop as soon as it likes the answer. */
struct estimate sequential_median(const struct sample *ratios, double risk);

/* Of the factor that takes one sample's distribution to the other's (Hodges and Lehmann). */
struct estimate unpaired_ratio(const struct sample *numerators, const struct sample *denominators,
                               double risk);

#endif
