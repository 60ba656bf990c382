/* Google Benchmark behind a C interface. It runs one repetition of one case at a time, for the
 * caller interleaves the cases: the library's own shuffling is unseeded and unpaired. */
#ifndef CAROM_BENCH_HARNESS_SHIM_H
#define CAROM_BENCH_HARNESS_SHIM_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One iteration. Gives the seconds that it timed, and returns whether another is wanted. */
typedef bool shim_body(void *context, double *seconds);

/* Sums over the iterations. The CPU time includes their untimed parts. */
struct shim_result {
    double seconds, cpu_seconds;
};

bool shim_measure(shim_body *body, void *context, struct shim_result *result);

#ifdef __cplusplus
}
#endif

#endif
