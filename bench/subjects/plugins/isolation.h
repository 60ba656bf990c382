/* Keeps what goes wrong in a plug-in from the rest of the run. */
#ifndef CAROM_BENCH_SUBJECTS_PLUGINS_ISOLATION_H
#define CAROM_BENCH_SUBJECTS_PLUGINS_ISOLATION_H

#include "suite/util/failure.h"

#include <fenv.h>
#include <stddef.h>

typedef bool isolated_work(void *data, struct failure *failure);

/* Runs the work in a copy of this process, and brings back those bytes alone. It also fails if the
 * copy crashed or exited, or was overdue: one call outlasted the seconds, and a second.
 * `is_overdue` may be null. */
bool run_isolated(isolated_work *work, void *data, size_t bytes, double seconds, bool *is_overdue,
                  struct failure *failure);

/* Names the plug-in's function that is about to run, in static text. */
void note_call(const char *function);

/* A handle of a plug-in, which may have brought its own OpenMP. */
void note_library(void *library);

/* Between these two, what is printed goes to standard error, for standard output may be carrying
 * JSON. The floating-point mode is then put back: -ffast-math can change it. */
struct shield {
    int output;
    fenv_t mode;
};

struct shield shield_raise(void);
void shield_lower(const struct shield *shield);

#endif
