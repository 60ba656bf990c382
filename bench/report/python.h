/* Finds the report's program, and a Python that can run it. */
#ifndef CAROM_BENCH_REPORT_PYTHON_H
#define CAROM_BENCH_REPORT_PYTHON_H

#include "suite/util/failure.h"

#include <stdio.h>
#include <sys/types.h>

struct python {
    pid_t process;
    FILE *output;
};

/* Starts main.py on these files. If that succeeds, call python_finish. */
bool python_start(struct python *python, const char *scope, const char *const *paths, size_t count,
                  struct failure *failure);

/* Closes its output, waits for it, and says whether it ended well. */
bool python_finish(struct python *python, struct failure *failure);

#endif
