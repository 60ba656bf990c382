/* Machines and timings, for people. */
#ifndef CAROM_CLI_PRINT_H
#define CAROM_CLI_PRINT_H

#include "bench/harness/rounds.h"
#include "suite/util/json.h"

#include <string.h>

static inline bool has_text(const json_t *object, const char *key, const char *text)
{
    return strcmp(text_at(object, key), text) == 0;
}

void print_host(const json_t *context);
void print_host_warnings(const json_t *context);

/* A line for each case, from the rounds' rows of results. */
void print_cases(const struct rounds *rounds, json_t *rows);
void print_error_curve(const char *name, const json_t *points);

/* A line for an estimate of how many times as fast something is, unless that is null. */
void print_margin(const json_t *margin, const char *who, const char *detail);
/* A recommendation's margins over the runner-up and the default. */
void print_rivals(const json_t *choice);

/* In summary.c. The results have a row for each case. The page may be null. */
void print_run_summary(const json_t *results, const char *results_path, const char *page);

#endif
