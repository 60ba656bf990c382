/* Adds rows to a profile, and keeps every line that they do not replace. */
#ifndef CAROM_BENCH_TUNE_PROFILE_WRITE_H
#define CAROM_BENCH_TUNE_PROFILE_WRITE_H

#include "lib/internal.h"
#include "suite/util/failure.h"

struct tuned {
    struct profile_key key;
    struct variant variant;
    int sweeps, reuse;
};

/* Whether the path is free, or holds a profile that can be added to. */
bool profile_is_possible(const char *path, struct failure *failure);

/* Several processes may add to one file at once. */
bool profile_write(const char *path, const struct tuned *rows, size_t count,
                   struct failure *failure);

#endif
