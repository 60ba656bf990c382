/* The one screen on which `run` ends. */
#ifndef CAROM_CLI_SUMMARY_H
#define CAROM_CLI_SUMMARY_H

#include <jansson.h>

/* The results have a row for each case. The page may be null. */
void print_run_summary(const json_t *results, const char *results_path, const char *page);

#endif
