/* The machine's limits, as subjects that are timed among the rest. */
#ifndef CAROM_BENCH_SUBJECTS_PROBES_H
#define CAROM_BENCH_SUBJECTS_PROBES_H

#include "subject.h"

/* Streams through `bytes` with the mix of reads and writes that pairs, or a sweep, have. */
struct subject bandwidth_subject(size_t bytes, bool as_pairs, int threads);

/* Independent multiplies and adds, never fused, on vectors of `width` floats. */
struct subject arithmetic_subject(size_t width, int threads);

/* The most floats in a vector that this processor has a probe for. */
size_t widest_probe(void);

#endif
