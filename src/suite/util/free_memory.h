/* How much more memory this process can have. Linux promises memory that it lacks and then kills
 * the process, so large work asks first. */
#ifndef CAROM_SUITE_UTIL_FREE_MEMORY_H
#define CAROM_SUITE_UTIL_FREE_MEMORY_H

#include "failure.h"

#include <sys/resource.h>

struct free_memory {
    double bytes;      /* infinite if nothing is known */
    const char *bound; /* what sets it */
};

/* `root` prefixes /proc and /sys, and is "" outside tests. */
struct free_memory free_memory_read(const char *root);

/* Fails with "<subject>: this needs about ...". */
bool free_memory_allows(double bytes, const char *subject, struct failure *failure);

/* For work whose size is not known beforehand: until the limit is restored, an allocation past the
 * free memory fails. */
struct rlimit free_memory_limit_allocations(void);
void free_memory_restore_limit(struct rlimit before);

#endif
