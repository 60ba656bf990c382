/* Shares work out among a team, any of whose members may start late or never.
 *
 * The calling thread leads: it runs ordinary sequential code, and dispatches jobs. A job has one
 * part for each thread that was asked for. Each member runs its own part, and when it would wait,
 * runs parts that nobody holds. So a part never blocks: it returns, and is called again.
 *
 * The waits are our own. OpenMP's barrier would bind to the caller's team when we run without one,
 * and spins past a CPU quota; ours soon give the processor away. With a backoff, long waits leave
 * fewer members to run the same parts. */
#ifndef CAROM_LIB_THREADS_DISPATCH_H
#define CAROM_LIB_THREADS_DISPATCH_H

#include "team.h"

#include <stdatomic.h>

struct dispatcher;

struct part {
    struct member share; /* which part this is, and of how many */
    size_t step;         /* 0 at first; the job raises it as it gets on */
    double result;       /* 0 at first */
    bool may_steal;      /* it has waited a while, or some member has not come */
    bool is_on_follower; /* this call is not on the leader's thread */

    struct dispatcher *dispatcher;
    unsigned barriers;
    bool at_barrier;
};

/* Does as much of a part as it can without waiting. True once the part is finished. */
typedef bool part_job(struct part *part, void *context);

typedef void leader_work(struct dispatcher *dispatcher, void *context);

struct team_report dispatcher_run(struct team_request request, leader_work *work, void *context);

/* For the leader. Returns the largest result, once every part is finished. */
double dispatch_job(struct dispatcher *dispatcher, part_job *job, void *context);

typedef bool range_job(struct range range, void *context);

/* For the leader. Runs a job on ranges that are cut at multiples of `grain`, and says whether all
 * succeeded. A member that finishes its share goes on to those of the others. */
bool dispatch_range(struct dispatcher *dispatcher, size_t count, size_t grain, range_job *job,
                    void *context);

int dispatcher_parts(const struct dispatcher *dispatcher);

/* Whether all parts have come this far. Until they have, a job returns, and asks again. */
bool part_passes_barrier(struct part *part);

/* Whether a counter, which only rises, has reached `least`. It may wrap. */
static inline bool has_reached(const atomic_uint *counter, unsigned least)
{
    return (int)(atomic_load_explicit(counter, memory_order_acquire) - least) >= 0;
}

#endif
