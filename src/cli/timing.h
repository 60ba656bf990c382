/* What `bench` and `run` share: a heat for each input, and the files of results. */
#ifndef CAROM_CLI_TIMING_H
#define CAROM_CLI_TIMING_H

#include "bench/heat.h"
#include "cli.h"

/* Fills in `options` from the arguments. The caller sets its stages, filter, peers, limits and
 * counters. */
enum exit_status time_inputs(struct arguments *arguments, struct heat_options options,
                             void (*print)(const struct heat *heat), struct failure *failure);

#endif
