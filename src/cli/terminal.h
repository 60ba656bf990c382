/* Messages and progress, on standard error, and JSON on standard output. */
#ifndef CAROM_CLI_TERMINAL_H
#define CAROM_CLI_TERMINAL_H

#include "suite/util/progress.h"

#include <glib.h>
#include <jansson.h>

/* Names and cells may hold control codes, which a terminal would obey. From here on, whatever is
 * printed to `stdout` has them spelled out, as in JSON: \u001b. Messages and progress always do. */
void guard_standard_output(void);

/* From here on, results, messages and progress all go nowhere. */
void silence_terminal(void);

G_GNUC_PRINTF(1, 2) void print_error(const char *format, ...);
#define print_warning(...) print_error("warning: " __VA_ARGS__)

/* Prints it and lets it go. */
void print_json(json_t *value);

/* The command's display: a bar on a terminal, and an occasional line elsewhere. Call progress_end
 * before printing results. */
progress_display print_progress;
void progress_title(const char *title);
/* Sets the title. Of several steps, each also gets a line that stays. */
void progress_step(const char *title, size_t index, size_t count);

#endif
