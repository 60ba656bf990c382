/* The control groups that bind this process. */
#ifndef CAROM_LIB_MACHINE_CGROUP_H
#define CAROM_LIB_MACHINE_CGROUP_H

#include <stdbool.h>

/* `unified` tells version 2 of the files from version 1. The folder may not exist: in a container
 * only the mount's own root may. */
typedef void cgroup_visitor(void *context, const char *folder, bool unified);

/* Visits the process's group for one controller, and its parents, whose limits bind it too.
 * `root` prefixes /proc and /sys, and is "" outside tests. */
void cgroup_walk(const char *root, const char *controller, cgroup_visitor *visit, void *context);

#endif
