/* Where results and pages may go, and where the command's own parts are. */
#ifndef CAROM_SUITE_UTIL_PATHS_H
#define CAROM_SUITE_UTIL_PATHS_H

#include "failure.h"

#include <limits.h>
#include <stddef.h>

/* A part of Carom, by its paths from the command's folder, so that an install can be moved. */
bool find_near_command(const char *what, const char *installed, const char *in_build,
                       char path[PATH_MAX], struct failure *failure);

/* Whether it is an ordinary file or will be one, rather than a device, a pipe or our own output. */
bool can_be_read_back(const char *path);

/* Whether each output could be written, and none would replace another or an input, under any
 * spelling or link. An input that is a folder stands for its tables. Any path may be null. */
bool outputs_are_possible(const char *const *outputs, size_t count, const char *const *inputs,
                          size_t input_count, struct failure *failure);

/* Whether the outputs keep clear of a set that is to be written too. Any path may be null. */
bool outputs_avoid_set(const char *const *outputs, size_t count, const char *set,
                       struct failure *failure);

/* The same for a set's input. A whole set may be written over itself, but an input that is one
 * table may not be replaced by the set's table of that name. The set may be null. */
bool set_spares_input(const char *set, const char *input, struct failure *failure);

#endif
