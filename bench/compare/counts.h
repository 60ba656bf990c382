/* For `bench --instructions`: counts each case in a `carom serve` that runs under callgrind. */
#ifndef CAROM_BENCH_COMPARE_COUNTS_H
#define CAROM_BENCH_COMPARE_COUNTS_H

#include "suite/util/failure.h"

#include <glib.h>
#include <jansson.h>

/* Gives each row that has neither a count or the reason why it has none. Those rows came from this
 * input, or are the machine's limits if it is null. `options` repeat its cases in `serve`. */
bool add_instruction_counts(json_t *results, const char *input, const GPtrArray *options,
                            struct failure *failure);

#endif
