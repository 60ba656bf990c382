/* The CPU quota of this process's control group. Neither OpenMP nor hwloc reads it. */
#ifndef CAROM_LIB_MACHINE_QUOTA_H
#define CAROM_LIB_MACHINE_QUOTA_H

/* In processors; 0 if there is none. `root` prefixes /proc and /sys, and is "" outside tests. */
double quota_read(const char *root);

#endif
