/* A team of OpenMP threads, in the solver's floating-point mode.
 *
 * Its waits are our own. OpenMP's barrier would bind to the caller's team when we run without
 * one, and spins past a CPU quota; ours soon gives the processor away. */
#ifndef CAROM_LIB_THREADS_TEAM_H
#define CAROM_LIB_THREADS_TEAM_H

#include "lib/machine/topology.h"

#include <stdatomic.h>

struct team;

struct member {
    int index, size; /* the size granted, which may be less than was asked for */
    struct team *team;
    unsigned barriers;
    uint64_t waited_ns;
};

struct team_request {
    int threads;
    carom_placement placement;
    const struct topology *topology;
};

struct team_report {
    int threads;
    bool pinned;
    uint64_t waited_ns; /* summed over the threads */
};

typedef void team_work(struct member *self, void *context);

struct team_report team_run(struct team_request request, team_work *work, void *context);

/* Why no team can have more than one thread, or null. */
const char *team_obstacle(void);

/* The threads to use when the caller names no count: the machine's, or OMP_NUM_THREADS, or 1 if
 * there is an obstacle. */
int team_default_threads(const struct topology *topology);

/* A barrier that returns the largest value that any member brought. */
float team_largest(struct member *self, float value);

static inline void team_barrier(struct member *self)
{
    team_largest(self, 0);
}

/* Waits until a counter, which only rises, reaches `least`. */
void team_await(struct member *self, const atomic_uint *counter, unsigned least);

struct range {
    size_t begin, end;
};

/* This member's share of `count` items, cut at multiples of `grain`. */
struct range team_share(const struct member *self, size_t count, size_t grain);

#endif
