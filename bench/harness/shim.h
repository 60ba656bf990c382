/* Google Benchmark behind a C interface. It runs one repetition of one case at a time, for the
 * caller interleaves the cases: the library's own shuffling is unseeded and unpaired. */
#ifndef CAROM_BENCH_HARNESS_SHIM_H
#define CAROM_BENCH_HARNESS_SHIM_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One iteration. Returns the seconds that it timed, or a negative number if it failed. */
typedef double shim_body(void *context);

struct shim_result {
    int64_t iterations;
    double seconds, cpu_seconds; /* an iteration's; the CPU time includes its untimed part */
};

bool shim_measure(const char *name, shim_body *body, void *context, int64_t iterations,
                  struct shim_result *result);

#ifdef __cplusplus
}
#endif

#endif
