/* How much more memory this process can have. Linux promises memory that it lacks and then kills
 * the process, so large work asks first. */
#ifndef CAROM_SUITE_UTIL_FREE_MEMORY_H
#define CAROM_SUITE_UTIL_FREE_MEMORY_H

#include "failure.h"

#include <sys/resource.h>

struct headroom {
    double bytes;      /* infinite if nothing is known */
    const char *bound; /* what sets it */
};

/* `root` prefixes /proc and /sys, and is "" outside tests. */
struct headroom headroom_read(const char *root);

/* Fails with "<subject>: this needs about ...". */
bool headroom_allows(double bytes, const char *subject, struct failure *failure);

/* For work whose size is not known beforehand: until the fence is removed, an allocation past the
 * headroom fails. */
struct rlimit headroom_fence(void);
void headroom_remove_fence(struct rlimit before);

#endif
