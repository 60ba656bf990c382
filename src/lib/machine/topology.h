/* The processors that this process may use, their caches, and where threads should go. */
#ifndef CAROM_LIB_MACHINE_TOPOLOGY_H
#define CAROM_LIB_MACHINE_TOPOLOGY_H

#include <carom.h>

#include <stdbool.h>

struct topology {
    const char *source; /* "hwloc", "synthetic", or "system" when there is no hwloc */
    int cpus, cores;
    int fast_cores; /* on a hybrid processor, those that are about as fast as the fastest */
    int packages, memory_nodes;
    size_t l1_bytes, l2_bytes, l3_bytes; /* of one cache; 0 where unknown */
    int l3_caches;
    double quota; /* in processors; 0 for none */
    /* Hardware threads by preference: one on each fast core, each other core, then the rest. */
    int16_t order[CAROM_MAX_THREADS];
};

/* Never fails: what cannot be learnt gets a cautious value. */
void topology_read(struct topology *topology);

/* One thread for each fast core, within the quota. */
int topology_useful_threads(const struct topology *topology);

/* The processor for one thread of a team. Neighbouring threads get neighbouring cores. */
int topology_place(const struct topology *topology, carom_placement placement, int thread,
                   int threads);

/* Bytes in a core's own cache, and in that with each thread's share of the last. Never 0. */
size_t topology_own_cache(const struct topology *topology);
size_t topology_cache_share(const struct topology *topology, int threads);

#endif
