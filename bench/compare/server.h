/* The other end of `carom compare`: checks and times one set's cases on request, a line of JSON
 * each way. Releases talk to each other through this, so the protocol only ever gains keys.
 *
 *   it greets with                          protocol, context, checksum (the set's), times_means,
 *                                           and cases: {NAME: {threads, usual, chosen, moves}}
 *   {"check": NAME}                         checksum, or why it failed or was skipped; one that
 *                                           does not reach its tolerance is skipped
 *   {"time": NAME, "seconds": S, "cpu": C}  ns, the fastest iteration, or why it failed; with 0
 *                                           seconds, one iteration is timed after a warm-up
 *   the same, with "mean": true             calls, and ns, their mean, with no warm-up */
#ifndef CAROM_BENCH_COMPARE_SERVER_H
#define CAROM_BENCH_COMPARE_SERVER_H

#include "bench/harness/rounds.h"

#include <stdio.h>

enum { SERVE_PROTOCOL = 1 };

/* Runs until the requests end. The rounds' fixtures are open. */
void serve(const struct rounds *rounds, FILE *requests, FILE *answers);

#endif
