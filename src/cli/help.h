/* The help and the man page, both made from the commands' own tables. */
#ifndef CAROM_CLI_HELP_H
#define CAROM_CLI_HELP_H

#include "cli.h"

/* `commands` ends with null. */
void print_usage(const struct command *const *commands, FILE *stream);
void print_man_page(const struct command *const *commands);

void print_help(const struct command *command);

#endif
