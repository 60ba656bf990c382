/* The machine and the build, as a result records them, with whatever makes its times doubtful. */
#ifndef CAROM_BENCH_OUTPUT_HOST_H
#define CAROM_BENCH_OUTPUT_HOST_H

#include "lib/internal.h"

#include <jansson.h>

/* A Google Benchmark "context", with Carom's keys added. Its "warnings" is an array of texts. */
json_t *host_describe(const struct topology *topology, int most_threads);

#endif
