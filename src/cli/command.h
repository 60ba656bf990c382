/* Parses one command's arguments with popt, and runs it. */
#ifndef CAROM_CLI_COMMAND_H
#define CAROM_CLI_COMMAND_H

#include "cli.h"

/* argv[0] is the command's name. */
enum exit_status command_main(const struct command *command, int argc, const char **argv);

#endif
