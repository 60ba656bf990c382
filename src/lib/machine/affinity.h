/* Where threads may run. Outside Linux every processor is allowed, and pinning fails. */
#ifndef CAROM_LIB_MACHINE_AFFINITY_H
#define CAROM_LIB_MACHINE_AFFINITY_H

#include <stdbool.h>

enum { MAX_CPUS = 4096 };

struct cpu_mask {
    unsigned long words[MAX_CPUS / (8 * sizeof(unsigned long))];
};

bool cpu_mask_has(const struct cpu_mask *mask, int cpu);

/* The processors that this process was given. */
void affinity_allowed(struct cpu_mask *allowed);

/* Moves the calling thread. If that succeeds, undo it with affinity_restore. */
bool affinity_pin(int cpu, struct cpu_mask *previous);
void affinity_restore(const struct cpu_mask *previous);

#endif
