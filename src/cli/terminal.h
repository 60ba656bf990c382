/* Messages and progress, on standard error, and JSON on standard output. */
#ifndef CAROM_CLI_TERMINAL_H
#define CAROM_CLI_TERMINAL_H

#include <jansson.h>

void print_error(const char *text);
void print_warning(const char *text);

/* Prints it and lets it go. */
void print_json(json_t *value);

/* A bar on a terminal, and an occasional line elsewhere. */
void progress_subject(const char *subject);
void progress(const char *doing, size_t done, size_t total);
/* Call this before printing results. */
void progress_clear(void);

#endif
