/* Machines and timings, for people. */
#ifndef CAROM_CLI_PRINT_H
#define CAROM_CLI_PRINT_H

#include "bench/analysis/convergence.h"
#include "bench/harness/rounds.h"

#include <jansson.h>

void print_host(const json_t *context);

/* A line for each case. */
void print_cases(const struct heat *heat);
/* A line for each contender, fastest first, and the one to use. */
void print_ranking(const struct heat *heat);
/* A line for a heat that only feeds the report, and what it left out. */
void print_briefly(const struct heat *heat);
void print_convergence(const struct set *set, const struct convergence *convergence);

#endif
