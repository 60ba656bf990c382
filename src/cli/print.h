/* Machines and timings, for people. */
#ifndef CAROM_CLI_PRINT_H
#define CAROM_CLI_PRINT_H

#include "bench/harness/rounds.h"

#include <jansson.h>

void print_host(const json_t *context);
void print_host_warnings(const json_t *context);

/* A line for each case, from the rounds' rows of results. */
void print_cases(const struct rounds *rounds, json_t *rows);
void print_error_curve(const char *name, const json_t *points);

/* Ends the line of a margin with what it shows, if that is not a lead. */
void print_standing(const char *standing);

#endif
