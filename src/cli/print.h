/* Machines and timings, for people. */
#ifndef CAROM_CLI_PRINT_H
#define CAROM_CLI_PRINT_H

#include "bench/analysis/convergence.h"
#include "bench/analysis/error_curve.h"
#include "bench/harness/rounds.h"

#include <jansson.h>

void print_host(const json_t *context);
void print_host_warnings(const json_t *context);

/* A line for each case. */
void print_cases(const struct rounds *rounds);
void print_convergence(const struct set *set, const struct convergence *convergence);
void print_error_curve(const struct problem *problem, const struct subject *subject,
                       const struct error_curve *curve);

/* Ends the line of a margin with what it shows, if that is not a lead. */
void print_standing(const char *standing);

#endif
