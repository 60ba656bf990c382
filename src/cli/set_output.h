/* The -o of a command that writes a set. */
#ifndef CAROM_CLI_SET_OUTPUT_H
#define CAROM_CLI_SET_OUTPUT_H

#include "cli.h"

/* True if there is no output. A whole set may be written over itself, but an input that is one
 * table may not be replaced by the set's table of that name. */
bool set_output_is_possible(const struct arguments *arguments, struct failure *failure);

#endif
